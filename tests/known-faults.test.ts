import { setTimeout as pause } from "node:timers/promises";
import { LEASE_MS } from "@belfry/shared/store";
import { QUICK_RETRY, refusedFields, useBelfry } from "@belfry/tests/fixture";
import { range } from "@belfry/tests/until";
import { expect, test } from "vitest";

// Faults that users have reported of other schedulers. Those that need a killed process are in tests/faults.
const belfry = useBelfry("standalone");

test("a delay past 2^31 ms keeps its time and does not fire", async () => {
  const queue = await belfry.queue();
  for (const [delay, ms] of [
    ["2147483648ms", 2 ** 31],
    ["30d", 2_592_000_000],
    ["3650d", 315_360_000_000],
  ]) {
    const { body } = await queue.create({ delay });
    expect(Date.parse(body.runAt) - Date.parse(body.createdAt)).toBe(ms);
  }
  await queue.create({ id: "last", delay: "300ms" });
  await queue.counted({ succeeded: 1, scheduled: 3 });
  expect(queue.target.deliveries.map(({ id }) => id)).toEqual(["last"]);
});

test("a time with a fraction of a second is not early", async () => {
  const queue = await belfry.queue();
  const second = new Date(Date.now() + 1000).toISOString().slice(0, 19);
  await queue.createAll(["871", "999", "871255"].map((id) => ({ id, runAt: `${second}.${id}Z` })));
  for (const { id, atMs } of await queue.target.received(3))
    expect(atMs).toBeGreaterThanOrEqual(Date.parse(`${second}Z`) + Number(`0.${id}`) * 1000);
  expect((await queue.get("871255")).body.runAt).toBe(`${second}.872Z`);
});

test("a time before 1970 is refused, and holds up nothing", async () => {
  const queue = await belfry.queue();
  expect(refusedFields(await queue.create({ runAt: "1969-12-31T00:00:00Z" }))).toEqual(["runAt"]);
  expect(refusedFields(await queue.create({ delay: "-60000d" }))).toEqual(["delay"]);
  await queue.create({ delay: "100ms" });
  await queue.counted({ succeeded: 1, scheduled: 0 });
});

test("a target that answers after twice the lease gets one request", async () => {
  const queue = await belfry.queue(() => pause(2 * LEASE_MS, 200));
  await queue.create({ id: "a" });
  await queue.reaches("a", "succeeded");
  expect(queue.target.deliveries).toHaveLength(1);
});

test("a moved task arrives once, at its new time", async () => {
  const queue = await belfry.queue();
  await queue.createAll([
    { id: "later", delay: "2s" },
    { id: "sooner", delay: "1h" },
  ]);
  const moved = [(await queue.move("later", { delay: "6s" })).body, (await queue.move("sooner", { delay: "1s" })).body];
  await queue.counted({ succeeded: 2 });
  const { deliveries } = queue.target;
  expect(deliveries.map(({ id }) => id)).toEqual(["sooner", "later"]);
  for (const task of moved)
    expect(deliveries.find(({ id }) => id === task.id).atMs).toBeGreaterThanOrEqual(Date.parse(task.runAt));
});

test("a payload keeps every digit and character through a batch, a retry, a redrive and a read", async () => {
  const payload = String.raw`{"id":130775545883395173,"a":[],"o":{},"s":"\u0000é😀","f":1.0,"__proto__":"\ud800"}`;
  const queue = await belfry.queue(() => 500, { retry: { ...QUICK_RETRY, maxAttempts: 2 } });
  await queue.send("POST", "/tasks/batch", `{"tasks":[{"id":"a","payload":${payload}}]}`);
  await queue.reaches("a", "dead");
  queue.target.answer = () => 200;
  await queue.redrive("a");
  await queue.reaches("a", "succeeded");
  expect(queue.target.deliveries.map(({ body, attempt }) => [body, attempt])).toEqual(
    [1, 2, 1].map((attempt) => [payload, attempt]),
  );
  expect(new Set(queue.target.deliveries.map(({ headers }) => headers["webhook-id"])).size).toBe(1);
  for (const path of ["/tasks/a", "/tasks"]) expect((await queue.send("GET", path)).text).toContain(payload);
});

// The lateness of the 20 is a row of the lateness benchmark. Here they must overtake the backlog.
test("10,000 tasks that keep failing do not hold up 20 for a healthy target", async () => {
  const failing = await belfry.queue(() => 500, { retry: { ...QUICK_RETRY, maxAttempts: 10_000 } });
  const healthy = await belfry.queue();
  await failing.createAll(range(10_000).map((id) => ({ id })));
  await failing.target.received(1000);
  const before = failing.target.deliveries.length;
  await healthy.createAll(range(20).map((id) => ({ id })));
  await healthy.target.received(20);
  expect(failing.target.deliveries.length - before).toBeLessThan(5000);
  await failing.send("DELETE", "?force=true");
});
