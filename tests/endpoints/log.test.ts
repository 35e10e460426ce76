import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { range } from "@belfry/tests/until";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone");

const idsOf = (tasks) => tasks.map(({ id }) => Number(id));
const LARGE = "x".repeat(2000);

async function pagesOf(queue, query) {
  const pages = [];
  for (let cursor = ""; cursor !== null; ) {
    const { body } = await queue.send("GET", `/tasks?order=newest&${query}&cursor=${cursor}`);
    pages.push(body.items);
    cursor = body.nextCursor;
  }
  return pages;
}

test("a group's log has its finished tasks of any state, newest first, in full pages", async () => {
  const queue = await belfry.queue(({ id }) => (id % 10 === 3 ? 410 : 200));
  const others = range(2400).map((id) => ({ id, group: id % 2 ? undefined : `other-${id % 50}` }));
  // These finish before anybody has asked for a log.
  await queue.createAll([...range(300).map((id) => ({ id, group: "a" })), ...others]);
  await queue.counted({ scheduled: 0, running: 0 });
  expect(idsOf((await pagesOf(queue, "group=a&limit=1000")).flat())).toEqual(range(300).reverse());

  await queue.createAll([300, 301, 302].map((id) => ({ id, group: "a", delay: id > 300 ? "1h" : "0s" })));
  await queue.counted({ scheduled: 2, running: 0 });
  await queue.cancel(301, "?group=a");
  await queue.send("POST", "/tasks/purge", { group: "a", ids: [0, 1], state: "succeeded" });
  await queue.send("PUT", "/tasks/2?group=a", { delay: "1h" });
  const pages = await pagesOf(queue, "group=a&limit=100");
  expect(pages.map(({ length }) => length)).toEqual([100, 100, 99]);
  expect(idsOf(pages.flat())).toEqual(range(302).slice(3).reverse());
  expect((await pagesOf(queue, "group=a&state=dead&limit=20")).map(({ length }) => length)).toEqual([20, 10]);

  const [finishedTo, finishedFrom] = [20, 40].map((at) => pages[0][at].finishedAt);
  const within = pages.flat().filter(({ finishedAt }) => finishedAt >= finishedFrom && finishedAt <= finishedTo);
  expect(
    (await pagesOf(queue, `group=a&limit=7&finishedFrom=${finishedFrom}&finishedTo=${finishedTo}`)).flat(),
  ).toEqual(within);
  expect(refusedFields(await queue.send("GET", "/tasks?order=newest&state=running"))).toEqual(["order"]);

  const ofQueue = await pagesOf(queue, "limit=250");
  const times = ofQueue.flat().map(({ finishedAt }) => finishedAt);
  expect(times).toEqual(times.toSorted().reverse());
  expect(ofQueue.map(({ length }) => length)).toEqual([...range(10).map(() => 250), 199]);
  expect(new Set(ofQueue.flat().map(({ group, id }) => `${group} ${id}`)).size).toBe(2699);
});

test("a replay runs a succeeded task again under its webhook id, unless its payload was dropped", async () => {
  const queue = await belfry.queue(({ id }) => (id === "dead" ? 410 : 200));
  await queue.createAll([{ id: "small", payload: 1 }, { id: "large", payload: LARGE }, { id: "dead" }]);
  await queue.counted({ succeeded: 2, dead: 1 });
  const replay = async (id) => (await queue.send("POST", `/tasks/${id}/replay`)).body;
  expect([await replay("large"), await replay("dead")]).toMatchObject([
    { code: "payload_gone" },
    { code: "task_finished" },
  ]);
  const { webhookId, ...replayed } = await replay("small");
  expect(replayed).toMatchObject({ state: "scheduled", attempts: 0, changedBy: { action: "replay" } });
  expect((await queue.target.received(4))[3]).toMatchObject({ body: "1", headers: { "webhook-id": webhookId } });
  await queue.counted({ succeeded: 2 });
  expect((await queue.send("POST", "/tasks/replay", { all: true })).body).toEqual({
    count: 1,
    gone: 1,
    hasMore: false,
  });
});

test("keepPayloads keeps a large payload beside a large response, through replays", async () => {
  const queue = await belfry.queue(({ response }) => void response.end(`${LARGE}!`), { keepResponse: true });
  await queue.create({ id: "small", payload: 1 });
  await queue.reaches("small", "succeeded");
  await queue.configure({ keepPayloads: true }, "PATCH");
  await queue.create({ id: "large", payload: LARGE });
  for (const times of [1, 2]) {
    await queue.target.received(2 * times);
    await queue.counted({ succeeded: 2 });
    const kept = (await queue.list("order=newest")).map(({ payload, response }) => [payload, response]);
    expect(kept.sort()).toEqual([1, LARGE].map((payload) => [payload, `${LARGE}!`]));
    await queue.send("POST", "/tasks/replay", { all: true });
  }
  expect(new Set((await queue.target.received(6)).map(({ body }) => body))).toEqual(new Set(["1", `"${LARGE}"`]));
});

test("a bulk replay passes each task once, though they succeed again between its calls", async () => {
  const queue = await belfry.queue();
  await queue.createAll(range(25).map((id) => ({ id })));
  const counts = [];
  for (let hasMore = true; hasMore && counts.length < 9; ) {
    await queue.counted({ succeeded: 25 });
    const { body } = await queue.send("POST", "/tasks/replay", { all: true, limit: 10 });
    counts.push(body.count);
    hasMore = body.hasMore;
  }
  await queue.counted({ succeeded: 25 });
  expect([counts, queue.target.deliveries.length]).toEqual([[10, 10, 5], 50]);
});
