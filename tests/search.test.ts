import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { hang } from "@belfry/tests/receiver";
import { range } from "@belfry/tests/until";
import { expect, test } from "vitest";

const FROM_MS = Date.UTC(2090, 0, 1);
const ids = (tasks) => tasks.map(({ id }) => id);
const sorted = (tasks) => ids(tasks).sort();

/** Repeats a bulk request to its end, and answers the count of each call. */
async function bulk(queue, action, body) {
  const counts = [];
  for (let hasMore = true; hasMore; ) {
    const reply = await queue.send("POST", `/tasks/${action}`, body);
    expect([reply.status, counts.push(reply.body.count) < 50], reply.text).toEqual([200, true]);
    hasMore = reply.body.hasMore;
  }
  return counts;
}

const belfry = useBelfry("standalone");

test("scheduled tasks are listed in due order, each once, also where many share a time", async () => {
  const queue = await belfry.queue();
  const tasks = range(1500).map((n) => ({
    id: `${["a", "Z", "é", "😀", "～"][n % 5]}${n}`,
    runAt: FROM_MS + ((n * 7) % 3),
  }));
  await queue.createAll(tasks);
  const listed = await queue.list("state=scheduled&limit=97");
  expect(sorted(listed)).toEqual(sorted(tasks));
  expect(listed.map(({ runAt }) => runAt)).toEqual(listed.map(({ runAt }) => runAt).sort());
  expect(await queue.list(`runAtFrom=2090-01-01T01:00:00.001+01:00&runAtTo=${FROM_MS + 1}`)).toHaveLength(500);
});

test("a cursor stays good when its task is cancelled", async () => {
  const queue = await belfry.queue();
  await queue.createAll(range(4).map((n) => ({ id: n, runAt: FROM_MS })));
  const first = (await queue.send("GET", "/tasks?state=scheduled&limit=2")).body;
  await queue.cancel(first.items[1].id);
  const second = (await queue.send("GET", `/tasks?state=scheduled&limit=2&cursor=${first.nextCursor}`)).body;
  expect([ids(second.items), second.nextCursor]).toEqual([["2", "3"], null]);
  expect(refusedFields(await queue.send("GET", "/tasks?cursor=nonsense"))).toEqual(["cursor"]);
});

test("every condition of a filter must hold, and a retry is found by its own runAt", async () => {
  const answers = { done: 200, dead: 410, retrying: 500 };
  const queue = await belfry.queue(({ id }) => answers[id], { retry: { delays: ["1d"] } });
  const runAt = "2020-01-01T00:00:00Z";
  await queue.createAll([
    ...["done", "dead", "retrying", "running"].map((id) => ({ id, runAt, tags: ["old"] })),
    { id: "a,b", delay: "1h", tags: ["older"] },
  ]);
  await queue.counted({ succeeded: 1, dead: 1, running: 1, overdue: 0 });
  const found = async (query) => sorted(await queue.list(query));
  expect(await found("")).toEqual(["a,b", "dead", "done", "retrying", "running"]);
  expect(await found(`state=scheduled&runAtTo=${runAt}`)).toEqual(["retrying"]);
  expect(await found("tag=old&state=dead")).toEqual(["dead"]);
  expect(await found(`finishedFrom=${runAt}`)).toEqual(["dead", "done"]);
  expect(await found(`finishedTo=${runAt}`)).toEqual([]);
  expect(await found("ids=done,dead&ids=a,b&ids=nobody")).toEqual(["a,b", "dead", "done"]);
});

test("a page of large payloads ends early, and loses none", async () => {
  const queue = await belfry.queue();
  await queue.createAll(range(50).map((n) => ({ id: n, delay: "1h", body: "x".repeat(250_000) })));
  expect((await queue.send("GET", "/tasks")).body.items.length).toBeLessThan(50);
  expect((await queue.list()).map(({ body }) => body.length)).toEqual(range(50).map(() => 250_000));
});

test("a task is found by id or tag without its queue, and queues are listed by name", async () => {
  const queues = [await belfry.queue(), await belfry.queue()];
  for (const queue of queues)
    await queue.createAll([
      { id: "needle", delay: "1h", tags: ["customer:7"] },
      { delay: "1h", tags: ["customer:70"] },
    ]);
  for (const query of ["id=needle", "tag=customer:7", "id=needle&tag=customer:7"]) {
    expect((await belfry.api.pages(`/v1/tasks?limit=1&${query}`)).map(({ queue }) => queue)).toEqual(
      queues.map(({ name }) => name),
    );
  }
  expect(refusedFields(await belfry.api.send("GET", "/v1/tasks"))).toEqual(["id"]);
  const names = (await belfry.api.pages("/v1/queues?limit=2")).map(({ name }) => name);
  expect(names).toEqual([...new Set([...names, ...queues.map(({ name }) => name)])].sort());
});

test("the forecast counts each task in the step that it is due in", async () => {
  const queue = await belfry.queue();
  await queue.createAll([-1, 0, 59_999, 60_000, 149_999, 150_000].map((offsetMs) => ({ runAt: FROM_MS + offsetMs })));
  expect((await queue.send("GET", `/forecast?from=${FROM_MS}&to=${FROM_MS + 150_000}&step=1m`)).body.steps).toEqual([
    { at: "2090-01-01T00:00:00.000Z", count: 2 },
    { at: "2090-01-01T00:01:00.000Z", count: 1 },
    { at: "2090-01-01T00:02:00.000Z", count: 1 },
  ]);
  expect((await queue.send("GET", "/forecast")).body.steps).toHaveLength(24);
  expect(refusedFields(await queue.send("GET", "/forecast?step=1s"))).toEqual(["step"]);
});

test("a bulk cancel goes in bounded steps, only counts in a dry run, and reports what is running", async () => {
  const queue = await belfry.queue(hang);
  await queue.createAll([
    ...range(250).map(() => ({ delay: "1h", tags: ["x"] })),
    { id: "spared", delay: "1h" },
    { tags: ["x"] },
  ]);
  await queue.target.received();
  expect((await queue.send("POST", "/tasks/cancel", { tag: "x", dryRun: true })).body).toEqual({
    count: 250,
    hasMore: false,
    running: 1,
  });
  expect(await bulk(queue, "cancel", { tag: "x", limit: 100 })).toEqual([100, 100, 50]);
  expect(await queue.counts()).toMatchObject({ cancelled: 250, scheduled: 1, running: 1 });
  expect(refusedFields(await queue.send("POST", "/tasks/cancel", { tag: null }))).toEqual(["all"]);
  expect(await bulk(queue, "cancel", { ids: [] })).toEqual([0]);
  expect(await bulk(queue, "cancel", { all: true })).toEqual([1]);
});

test("a bulk action gets past more tasks that do not match than one call reads", async () => {
  const queue = await belfry.queue();
  await queue.createAll([
    ...range(12_000).map((n) => ({ id: `a${n}`, runAt: FROM_MS, tags: ["x"] })),
    { id: "z", runAt: FROM_MS + 1, tags: ["x"] },
  ]);
  const counts = await bulk(queue, "cancel", { tag: "x", runAtFrom: FROM_MS + 1 });
  expect([counts[0], counts.at(-1)]).toEqual([0, 1]);
});

test("a bulk action that resumes from its place still finds a task that came in behind it", async () => {
  const queue = await belfry.queue();
  await queue.createAll(range(8000).map((n) => ({ id: `b${n}`, runAt: FROM_MS, tags: ["x"] })));
  const filter = { tag: "x", runAtFrom: FROM_MS + 1 };
  expect((await queue.send("POST", "/tasks/cancel", filter)).body).toMatchObject({ count: 0, hasMore: true });
  await queue.create({ id: "a", runAt: FROM_MS + 1, tags: ["x"] });
  await bulk(queue, "cancel", filter);
  expect((await queue.get("a")).body.state).toBe("cancelled");
});

test("failures are redriven together, spread out, and purged by state", async () => {
  const queue = await belfry.queue(() => 410);
  await queue.createAll(range(40).map((n) => ({ id: n, tags: [n < 30 ? "again" : "rest"] })));
  await queue.counted({ dead: 40 });
  expect(await bulk(queue, "redrive", { tag: "again", spread: "3650d" })).toEqual([30]);
  const waiting = await queue.list("state=scheduled");
  expect(new Set(waiting.map(({ nextAttemptAt }) => nextAttemptAt)).size).toBe(30);
  expect(waiting[0]).toMatchObject({ attempts: 0, history: [{ status: 410 }] });
  for (const body of [{ all: true }, { state: "scheduled" }])
    expect(refusedFields(await queue.send("POST", "/tasks/purge", body))).toEqual(["state"]);
  expect(await bulk(queue, "purge", { state: "dead" })).toEqual([10]);
  expect([(await queue.get(35)).status, await queue.list("tag=rest")]).toEqual([404, []]);
});
