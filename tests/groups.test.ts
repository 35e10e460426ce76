import { QUICK_RETRY, refusedFields, useBelfry } from "@belfry/tests/fixture";
import { sumOfMetric } from "@belfry/tests/metrics";
import { hang } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { describe, expect, test } from "vitest";

const events = (group, ids, more = {}) => ids.map((id) => ({ id, group, ...more }));
const idsOf = (items) => items.map(({ id }) => id);
const ago = (ms) => new Date(Date.now() - ms).toISOString();
const answer = (delivery, status = 200) => delivery.response.writeHead(status).end();

const belfry = useBelfry("standalone");
const read = async (queue, path) => (await queue.send("GET", path)).body;

test("a retry keeps its place, and holds up only its own group", async () => {
  let isDown = true;
  const queue = await belfry.queue(({ id }) => (id === "1" && isDown ? 500 : 200), {
    retry: { ...QUICK_RETRY, maxAttempts: 10_000 },
  });
  await queue.createAll([
    ...events(
      "é/a",
      range(6).map((n) => String(n + 1)),
    ),
    ...events("b", ["x", "y"]),
  ]);
  await queue.counted({ succeeded: 2 });
  expect(await read(queue, "/tasks/2?group=%C3%A9/a")).toMatchObject({ group: "é/a", waitingOn: "group" });
  expect(await read(queue, "")).toMatchObject({ waitingOn: "group", counts: { succeeded: 2 } });
  isDown = false;
  await queue.counted({ succeeded: 8 });
  const inGroup = queue.target.deliveries.filter(({ headers }) => headers["belfry-group"] === "%C3%A9%2Fa");
  expect(idsOf(inGroup).join("")).toMatch(/^1+23456$/);
});

test("a task that is not due holds up nothing, and an earlier one goes ahead of it", async () => {
  const queue = await belfry.queue();
  await queue.create({ id: "later", group: "g", delay: "1h" });
  await queue.create({ id: "soon", group: "g", delay: "300ms" });
  await queue.create({ id: "now", group: "g" });
  const deliveries = await queue.target.received(2);
  expect([idsOf(deliveries), deliveries[1].latenessMs >= 0]).toEqual([["now", "soon"], true]);
  expect(await read(queue, "/groups/g")).toMatchObject({ nextTaskId: "later", paused: false });
});

test("without order, a group goes on while a task waits for its retry", async () => {
  const queue = await belfry.queue(({ id }) => (id === "a" ? 500 : 200), { retry: { delays: ["1h"] } });
  await queue.createAll(events("g", ["a", "b"]));
  await until(async () => (await read(queue, "/groups/g")).waitingOn === "backoff");
  expect(await queue.counts()).toMatchObject({ succeeded: 0, scheduled: 2 });
  await queue.configure({ perGroup: { ordered: false } }, "PATCH");
  await queue.counted({ succeeded: 1, scheduled: 1 });
});

test("each group has its own rate, and one that was slower is forgotten", async () => {
  const queue = await belfry.queue(undefined, { perGroup: { rate: { limit: 1, per: "1h" } } });
  await queue.createAll(["a", "b"].flatMap((group) => events(group, range(4).map(String))));
  await queue.counted({ succeeded: 2, overdue: 6 });
  expect(await read(queue, "/groups/a")).toMatchObject({ unfinished: 3, nextTaskId: "1", waitingOn: "group" });
  await queue.send("PUT", "/groups/a", { rate: { limit: 1, per: "900ms" } });
  await queue.counted({ succeeded: 5 });
  const starts = (await queue.list("group=a&state=succeeded")).map(({ history }) => Date.parse(history[0].startedAt));
  expect(Math.min(starts[2] - starts[1], starts[3] - starts[2])).toBeGreaterThanOrEqual(900);
});

test("a paused group takes tasks and starts none, and its wait is not Belfry's lateness", async () => {
  const queue = await belfry.queue();
  const lateSeconds = () => sumOfMetric(belfry.services, "belfry_lateness_seconds_sum");
  expect((await queue.send("POST", "/groups/g/pause")).body).toEqual({
    group: "g",
    unfinished: 0,
    paused: true,
    nextTaskId: null,
  });
  await queue.createAll([
    ...events("g", range(50).map(String), { runAt: ago(3_600_000) }),
    { id: "other", group: "h" },
  ]);
  const pausedAtMs = Date.now();
  await queue.counted({ succeeded: 1, overdue: 50 });
  await until(async () => {
    const { text } = await belfry.api.send("GET", "/metrics");
    return Date.now() > pausedAtMs + 3000 && text.includes(`{queue="${queue.name}",waiting_on="group"} 50`);
  });
  const { queues } = (await belfry.api.send("GET", "/v1/overview")).body;
  expect(queues.find(({ name }) => name === queue.name)).toMatchObject({ lateMs: 0, waitingOn: "group" });
  const before = await lateSeconds();
  await queue.send("POST", "/groups/g/resume");
  await queue.counted({ succeeded: 51 });
  // With their wait it would be over 150.
  expect((await lateSeconds()) - before).toBeLessThan(100);
});

test("a replacement waits for the attempt that it replaced, and so does its group", async () => {
  const queue = await belfry.queue(hang);
  await queue.createAll(events("g", ["a", "b"]));
  const [first] = await queue.target.received();
  await queue.send("PUT", "/tasks/a?group=g", { delay: "1h" });
  expect(await read(queue, "/tasks/b?group=g")).toMatchObject({ state: "scheduled", waitingOn: "group" });
  queue.target.answer = () => 200;
  answer(first);
  await queue.counted({ succeeded: 1, scheduled: 1 });
});

test("a task that ends in any way lets the next go, and a redriven one goes back to its place", async () => {
  const failures = belfry.receiver.target();
  const queue = await belfry.queue(({ id }) => ({ dies: 410, retries: 500 })[id] ?? 200, {
    retry: { delays: ["1h"] },
    onFailure: { url: failures.url },
  });
  const runAt = ago(60_000);
  await queue.createAll([
    ...events("g", ["dies"], { runAt }),
    ...events("g", ["expires"], { runAt, expiresAfter: "1s" }),
    ...events("g", ["retries", "last"], { runAt }),
  ]);
  await until(async () => (await read(queue, "/groups/g")).waitingOn === "backoff");
  const notices = (await failures.received(2)).map(({ body, id, headers }) => [
    id,
    headers["belfry-group"],
    JSON.parse(body).task.group,
  ]);
  expect(notices.sort()).toEqual([
    ["dies", "g", "g"],
    ["expires", "g", "g"],
  ]);

  await queue.send("POST", "/tasks/dies/redrive?group=g");
  await queue.send("PATCH", "/tasks/retries?group=g", { delay: "2h" });
  expect(idsOf(await queue.list("group=g&state=scheduled&limit=1"))).toEqual(["retries", "dies", "last"]);
  await queue.send("DELETE", "/tasks/retries?group=g");
  expect(idsOf(await queue.target.received(4))).toEqual(["dies", "retries", "dies", "last"]);
});

test.each([{ group: "g" }, { tag: "t" }, { all: true }])(
  "cancelling a stuck group by %o delivers none of it",
  async (filter) => {
    const queue = await belfry.queue(() => 500, { retry: { delays: ["1h"] } });
    await queue.createAll(events("g", range(21).map(String), { tags: ["t"] }));
    await until(async () => (await read(queue, "/groups/g")).waitingOn === "backoff");
    expect((await queue.send("POST", "/tasks/cancel", { ...filter, dryRun: true })).body.count).toBe(21);
    for (const left of [16, 11, 6, 1]) {
      await queue.send("POST", "/tasks/cancel", { ...filter, limit: 5 });
      expect(await read(queue, "/groups/g")).toMatchObject({ unfinished: left, nextTaskId: "0" });
    }
    expect((await queue.send("POST", "/tasks/cancel", filter)).body).toMatchObject({ count: 1, hasMore: false });
    expect(queue.target.deliveries).toHaveLength(1);
  },
);

test("a queue's own limits hold over its groups, which take turns", async () => {
  const queue = await belfry.queue(undefined, { concurrency: 1 });
  await queue.send("POST", "/pause");
  await queue.createAll([
    ...events("old", range(30).map(String), { runAt: ago(3_600_000) }),
    { id: "new", group: "new" },
  ]);
  await queue.send("POST", "/resume");
  expect(idsOf(await queue.target.received(31)).indexOf("new")).toBeLessThan(3);
});

describe("the routes of groups", () => {
  const later = { delay: "1h" };

  test("an id is unique within its group, and a 404 says where it is", async () => {
    const queue = await belfry.queue();
    const groups = range(150).map((n) => `g${n}`);
    await queue.createAll([
      { id: "only", group: 7, ...later },
      ...[undefined, ...groups].map((group) => ({ id: "same", group, ...later })),
    ]);
    expect((await queue.create({ id: "only", group: "7", delay: "2h" })).body.code).toBe("id_in_use");
    for (const reply of [
      await queue.get("only"),
      await queue.cancel("only", "?final=true"),
      await queue.cancel("only", "?final=true&group=8"),
    ])
      expect(reply.body).toMatchObject({ code: "task_not_found", detail: expect.stringContaining('in the group "7"') });
    const groupsOf = (tasks) =>
      tasks
        .filter((task) => task.queue === queue.name)
        .map(({ group }) => group)
        .sort();
    expect(groupsOf(await belfry.api.pages("/v1/tasks?id=same&limit=7"))).toEqual([...groups.sort(), undefined]);
    expect(groupsOf(await queue.list("ids=same,only&limit=40"))).toEqual(["7", ...groups, undefined]);
    expect(groupsOf(await queue.list("ids=same,only&group=g3"))).toEqual(["g3"]);

    expect((await queue.cancel("early", "?final=true&group=a")).body).toMatchObject({ group: "a", final: true });
    expect((await queue.cancel("early", "?final=true&group=b")).status).toBe(200);
    expect(
      (await Promise.all(["a", "c"].map((group) => queue.create({ id: "early", group })))).map(({ status }) => status),
    ).toEqual([200, 201]);
  });

  test("counts, lists, tags, the forecast and bulk actions include the tasks that are in line", async () => {
    const queue = await belfry.queue();
    const at = (n) => `2090-01-01T00:${String(n).padStart(2, "0")}:00.000Z`;
    await queue.createAll(
      range(30).map((n) => ({
        id: 29 - n,
        group: ["a", "b", undefined][n % 3],
        runAt: at(n),
        tags: [n < 15 ? "t" : "u"],
      })),
    );
    expect(await queue.counts()).toMatchObject({ scheduled: 30, overdue: 0 });
    expect((await queue.list("state=scheduled&limit=4")).map(({ runAt }) => runAt)).toEqual(range(30).map(at));
    const { steps } = (await queue.send("GET", `/forecast?from=${at(0)}&to=${at(30)}&step=10m`)).body;
    expect(steps.map(({ count }) => count)).toEqual([10, 10, 10]);
    expect((await queue.send("POST", "/tasks/cancel", { group: "a", tag: "t" })).body.count).toBe(5);
    expect((await queue.send("POST", "/tasks/cancel", { group: "b" })).body).toMatchObject({
      count: 10,
      hasMore: false,
    });
    expect((await queue.list("group=a")).map(({ state }) => state[0]).join("")).toBe("sssssccccc");
    expect((await queue.send("POST", "/tasks/purge", { group: "b", state: "cancelled" })).body.count).toBe(10);
    expect(await belfry.api.pages(`/v1/queues/${queue.name}/groups?`)).toMatchObject([
      { group: "a", unfinished: 5, nextTaskId: "14" },
    ]);
  });

  test("the list of groups has each once, whatever the size of its pages", async () => {
    const queue = await belfry.queue();
    const names = range(12_000).map((n) => `g${n}`);
    await queue.createAll(names.map((group) => ({ group, ...later })));
    await queue.send("PUT", "/groups/idle", { concurrency: 2 });
    const listed = await belfry.api.pages(`/v1/queues/${queue.name}/groups?limit=333`);
    expect(listed.map(({ group }) => group).sort()).toEqual([...names, "idle"].sort());
  });

  test("a group's own settings can be sent back, and outlast neither a DELETE nor their queue", async () => {
    const queue = await belfry.queue();
    const own = { concurrency: 2, rate: { limit: 5, per: "1s" } };
    await queue.create({ id: "a", group: "g", ...later });
    const { body } = await queue.send("PUT", "/groups/g", own);
    expect(body).toEqual({ group: "g", unfinished: 1, paused: false, nextTaskId: "a", ...own });
    expect((await queue.send("PUT", "/groups/g", body)).body).toEqual(body);
    expect((await queue.send("DELETE", "/groups/g")).body).not.toHaveProperty("rate");
    await queue.send("POST", "/groups/g/pause");
    await queue.send("DELETE", "?force=true");
    expect((await queue.send("PUT", "/groups/g", own)).body.code).toBe("queue_not_found");
    await queue.create({ id: "a", group: "g", target: { url: queue.target.url } });
    await queue.counted({ succeeded: 1 });
    expect(await queue.list("ids=a")).toHaveLength(1);
  });

  test("a spread moves a whole group by one offset", async () => {
    const queue = await belfry.queue(undefined, { spread: "1h" });
    await queue.createAll(
      ["a", "b"].flatMap((group) => range(5).map((n) => ({ group, delay: `${n + 1}h`, expiresAfter: `${n + 1}h` }))),
    );
    const offsets = (await queue.list()).map(
      ({ runAt, nextAttemptAt }) => Date.parse(nextAttemptAt) - Date.parse(runAt),
    );
    expect(new Set(offsets).size).toBe(2);
  });

  test("a schedule's occurrences are in its group, each with a webhook id of its own", async () => {
    const queue = await belfry.queue();
    const rule = { every: "1h", startAt: new Date(Date.now() + 1500).toISOString() };
    await queue.send("PUT", "/schedules/s?group=a", rule);
    await queue.send("POST", "/schedules/batch", { schedules: [{ id: "s", group: "b", ...rule }] });
    const sent = (await queue.target.received(2)).map(({ headers }) => headers);
    const values = (name) => [...new Set(sent.map((headers) => headers[name]))].sort();
    expect([values("belfry-group"), values("belfry-schedule-id"), values("webhook-id").length]).toEqual([
      ["a", "b"],
      ["s"],
      2,
    ]);
    const [{ lastTaskId, group }] = await queue.schedules("group=b");
    expect((await queue.send("GET", `/tasks/${lastTaskId}?group=${group}`)).body).toMatchObject({
      scheduleId: "s",
      group: "b",
    });
    expect((await queue.send("GET", "/schedules/s")).body.detail).toContain('groups "a", "b"');
    expect((await queue.send("POST", "/schedules/s/trigger?group=a")).body.group).toBe("a");
    expect((await queue.send("DELETE", "/schedules/s?group=a")).body).toEqual({ id: "s", deleted: true });
    expect((await queue.send("POST", "/schedules/delete", { group: "b" })).body.count).toBe(1);
    expect((await queue.send("GET", "/schedules/s")).body.detail).not.toContain("group");
  });

  test("a bad name or contradictory limits are refused, and change nothing", async () => {
    const queue = await belfry.queue(undefined, { perGroup: { concurrency: 2 } });
    for (const group of ["", ".", "belfry:x", "a\u001fb", "x".repeat(201), 1.5, {}])
      expect(refusedFields(await queue.create({ group }))).toEqual(["group"]);
    for (const path of ["/groups/a%1Fb", "/tasks/a?group=", "/tasks?group=a%0Ab"])
      expect(refusedFields(await queue.send("GET", path))).toEqual(["group"]);
    expect(refusedFields(await queue.send("PUT", "/tasks/a?group=x", { group: "y" }))).toEqual(["group"]);
    expect(refusedFields(await queue.configure({ perGroup: { concurrency: 2, ordered: true } }))).toEqual([
      "perGroup.ordered",
    ]);
    for (const own of [{ concurrency: 3, ordered: true }, { ordered: true }])
      expect(refusedFields(await queue.send("PUT", "/groups/g", own))).toEqual(["ordered"]);
    expect((await queue.send("GET", "")).body).toMatchObject({
      perGroup: { concurrency: 2 },
      counts: { scheduled: 0, running: 0, succeeded: 0 },
    });
    expect((await queue.send("GET", "/groups")).body.items).toEqual([]);
  });
});
