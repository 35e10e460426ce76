import { QUICK_RETRY, refusedFields, useBelfry } from "@belfry/tests/fixture";
import { hang } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone");

const PAST = Date.UTC(2020, 0, 1);
const idsOf = (items) => items.map(({ id }) => id);
const backlog = (count, more = {}) => range(count).map((n) => ({ id: `old${n}`, runAt: PAST + n, ...more }));
const ONE_OF_EACH = [5, 3, 1, 4, 2].map((priority, n) => ({ id: `p${priority}`, priority, runAt: PAST + n }));

test("a take gives the most urgent first, and within one priority the oldest", async () => {
  const queue = await belfry.pullQueue();
  await queue.createAll([
    ...ONE_OF_EACH,
    { id: "older", runAt: PAST - 5000 },
    { id: "later", priority: 1, delay: "1h" },
  ]);
  const taken = [];
  for (const _ of range(3)) taken.push(...(await queue.take()));
  taken.push(...(await queue.take({ max: 10 })));
  expect(taken.map(({ id, priority }) => [id, priority])).toEqual([
    ["p1", 1],
    ["p2", 2],
    ["older", undefined],
    ["p3", undefined],
    ["p4", 4],
    ["p5", 5],
  ]);
});

test("an urgent task takes the first free place of a full concurrency, and a lazy one the last", async () => {
  const queue = await belfry.queue(hang, { concurrency: 1 });
  await queue.createAll([...backlog(150), { id: "lazy", priority: 5, runAt: PAST - 1000 }]);
  const [first] = await queue.target.received(1);
  await queue.create({ id: "urgent", priority: 1 });
  await belfry.aTurnPasses();
  queue.target.answer = () => 200;
  first.response.end();
  const order = idsOf(await queue.target.received(152));
  expect(order[1]).toBe("urgent");
  // It may have been the first to reach the worker, when nothing else could start.
  expect([0, 151]).toContain(order.indexOf("lazy"));
});

test("an urgent task passes those that are parked for a slow host", async () => {
  const queue = await belfry.queue(hang);
  await queue.createAll(backlog(600));
  const [first] = await queue.target.received(256);
  await queue.waitsOn("slots");
  await queue.create({ id: "urgent", priority: 2 });
  await until(async () => (await queue.get("urgent")).body.waitingOn === "slots");
  first.response.end();
  expect((await queue.target.received(257))[256].id).toBe("urgent");
  await queue.send("DELETE", "?force=true");
});

test("it does not reorder a group's line, and a group's next competes with its own", async () => {
  const queue = await belfry.pullQueue();
  await queue.createAll([
    { id: "plain", runAt: PAST },
    { id: "first", group: "a", priority: 4, runAt: PAST },
    { id: "second", group: "a", priority: 1, runAt: PAST + 1 },
    { id: "last", priority: 5, runAt: PAST },
  ]);
  const order = [];
  for (const _ of range(4)) {
    const [{ id, token }] = await queue.take();
    order.push(id);
    await belfry.api.report("succeed", { token });
    // An api learns by a message that a group has let its next go.
    if (id === "first") await belfry.aTurnPasses();
  }
  expect(order).toEqual(["plain", "first", "second", "last"]);
});

test("it lasts through a retry and a redrive, and a schedule gives it to its occurrences", async () => {
  const queue = await belfry.queue(() => 500, { retry: { ...QUICK_RETRY, maxAttempts: 2 } });
  await queue.create({ id: "a", priority: 2 });
  expect((await queue.reaches("a", "dead")).priority).toBe(2);
  expect((await queue.redrive("a")).body.priority).toBe(2);

  expect((await queue.schedule("s", { every: "1h", priority: 5 })).body.priority).toBe(5);
  expect((await queue.send("POST", "/schedules/s/trigger")).body).toMatchObject({ scheduleId: "s", priority: 5 });
});

test("PATCH changes it with or without a time, and lists, counts and bulk actions follow", async () => {
  const queue = await belfry.pullQueue();
  await queue.createAll([...ONE_OF_EACH, { id: "later", delay: "1h" }]);
  const { runAt } = (await queue.get("p5")).body;
  expect((await queue.move("p5", { priority: 1 })).body).toMatchObject({ priority: 1, runAt });
  expect((await queue.move("p1", { priority: 3 })).body.priority).toBeUndefined();
  expect((await queue.move("later", { priority: 2, delay: "2h" })).body.priority).toBe(2);
  expect((await queue.move("p4", { runAt: PAST - 1 })).body.priority).toBe(4);

  expect(idsOf(await queue.list("state=scheduled"))).toEqual(["p4", "p5", "p3", "p1", "p2", "later"]);
  expect(idsOf(await queue.list("priority=3"))).toEqual(["p3", "p1"]);
  expect(await queue.counts()).toMatchObject({ scheduled: 6, overdue: 5 });
  expect((await queue.send("GET", "/forecast?step=1d")).body.steps[0].count).toBe(1);
  expect((await queue.send("POST", "/tasks/cancel", { priority: 2 })).body.count).toBe(2);
  expect(idsOf(await queue.take({ max: 9 }))).toEqual(["p5", "p3", "p1", "p4"]);
});

test("a repeat is a repeat after a PATCH, a PUT sets it anew, and 3 is the same as none", async () => {
  const queue = await belfry.pullQueue();
  const task = { id: "a", runAt: PAST, priority: 3 };
  await queue.create(task);
  await queue.move("a", { priority: 1 });
  expect(await queue.create({ ...task, priority: null })).toMatchObject({ status: 200, body: { priority: 1 } });
  expect((await queue.create({ ...task, priority: 1 })).status).toBe(409);
  expect((await queue.put("a", task)).body.priority).toBeUndefined();
  for (const priority of [0, 6, 1.5, "high"])
    expect(refusedFields(await queue.create({ priority }))).toEqual(["priority"]);
});

test("a pause holds every priority, a pull queue expires each, and a deletion leaves none", async () => {
  const pushed = await belfry.queue();
  await pushed.send("POST", "/pause");
  await pushed.createAll(ONE_OF_EACH);
  await belfry.aTurnPasses();
  expect(pushed.target.deliveries).toEqual([]);
  await pushed.send("POST", "/resume");
  await pushed.counted({ succeeded: 5 });

  const pulled = await belfry.pullQueue({ expiresAfter: "1h" });
  await pulled.createAll(ONE_OF_EACH);
  await pulled.counted({ expired: 5 });
  await pulled.createAll(ONE_OF_EACH.map(({ priority }) => ({ priority })));
  await pulled.send("DELETE", "?force=true");
  await pulled.configure({ pull: true });
  await pulled.create({ id: "new", priority: 1 });
  expect(idsOf(await pulled.take({ max: 9 }))).toEqual(["new"]);
});
