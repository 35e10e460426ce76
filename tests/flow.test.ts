import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { hang } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { expect, test } from "vitest";

const tasks = (count, more = {}) => range(count).map((n) => ({ id: `t${n}`, ...more }));

const belfry = useBelfry("standalone", { BELFRY_ADMIN_KEY: "admin" });

test("a slow rate starts one task, says why the rest wait, and uses none of their attempts", async () => {
  const queue = await belfry.queue(undefined, { rate: { limit: 1, per: "1h" } });
  await queue.createAll(tasks(50));
  await queue.counted({ succeeded: 1 });
  await belfry.aTurnPasses();
  await queue.waitsOn("rate");
  const waiting = await queue.list("state=scheduled");
  expect(waiting.map(({ attempts, waitingOn }) => [attempts, waitingOn])).toEqual(range(49).map(() => [0, "rate"]));
  await queue.configure({ rate: { limit: 500, per: "1s" } }, "PATCH");
  await queue.counted({ succeeded: 50 });
});

test("a hanging target with a backlog leaves slots for another queue", async () => {
  const stuck = await belfry.queue(hang, { timeout: "10m" });
  await stuck.createAll(tasks(3000));
  await stuck.target.received(200);
  await belfry.aTurnPasses();
  await stuck.send("DELETE", "?force=true");
  for (const { response } of stuck.target.deliveries) response.end();
});

test("spread gives each id the same offset in the window, and leaves runAt alone", async () => {
  const queue = await belfry.queue(undefined, { spread: "1h" });
  const runAt = "2090-01-01T09:00:00.000Z";
  await queue.createAll([...tasks(200, { runAt }), { id: "brief", runAt, expiresAfter: "1s" }]);
  const offsetOf = (task) => Date.parse(task.nextAttemptAt ?? task.runAt) - Date.parse(task.runAt);
  const all = await queue.list("limit=1000");
  expect(new Set(all.map((task) => task.runAt))).toEqual(new Set([runAt]));
  expect(new Set(all.map((task) => Math.floor(offsetOf(task) / 900_000)))).toEqual(new Set([0, 1, 2, 3]));
  expect(offsetOf((await queue.get("brief")).body)).toBeLessThan(500);
  expect(offsetOf((await queue.move("t7", { delay: "1d" })).body)).toBe(offsetOf(all.find(({ id }) => id === "t7")));
  expect(offsetOf((await queue.move("t7", { delay: "1d", spread: false })).body)).toBe(0);
  await queue.configure({ spread: "500ms" }, "PATCH");
  const { body: soon } = await queue.create({ id: "soon" });
  expect((await queue.target.received())[0].atMs).toBeGreaterThanOrEqual(Date.parse(soon.nextAttemptAt));
});

test("maxTasks refuses only what would add to the queue, and only the admin changes it", async () => {
  const queue = await belfry.queue(undefined, { maxTasks: 3 });
  const batch = async (count) =>
    (await queue.send("POST", "/tasks/batch", { tasks: tasks(count, { delay: "1h" }) })).body.results.map(
      ({ status }) => status,
    );
  expect(await batch(2)).toEqual([201, 201]);
  expect(await batch(5)).toEqual([200, 200, 201, 429, 429]);
  expect((await queue.create({ id: "more" })).body.code).toBe("queue_full");
  expect((await queue.put("t0", { delay: "2h" })).status).toBe(200);
  await queue.cancel("t0");
  await until(async () => (await queue.create({ id: "more", delay: "1h" })).status === 201);

  const { secret } = (await belfry.admin.send("POST", "/v1/keys", { name: "n", queues: ["*"], access: "manage" })).body;
  const tenant = belfry.api.as(secret).queue(queue.name);
  for (const maxTasks of [4, null]) expect((await tenant.configure({ maxTasks }, "PATCH")).status).toBe(403);
  expect((await tenant.configure({ timeout: "5s" })).body).toMatchObject({ maxTasks: 3, timeout: "5s" });
});

test("a zero, negative or contradictory limit is refused, and changes nothing", async () => {
  const queue = await belfry.queue(undefined, { concurrency: 2, expiresAfter: "1h" });
  const before = (await queue.send("GET", "")).body;
  for (const [settings, path] of [
    [{ concurrency: 0 }, "concurrency"],
    [{ concurrency: 1.5 }, "concurrency"],
    [{ rate: { limit: -1, per: "1s" } }, "rate.limit"],
    [{ rate: { limit: 1, per: "0s" } }, "rate.per"],
    [{ rate: { limit: 1 } }, "rate.per"],
    [{ breaker: { failures: 0, cooldown: "1s" } }, "breaker.failures"],
    [{ spread: "0s" }, "spread"],
    [{ spread: "1h" }, "spread"],
    [{ maxTasks: 0 }, "maxTasks"],
  ])
    expect(refusedFields(await queue.configure({ timeout: "1s", ...settings }, "PATCH"))).toEqual([path]);
  expect((await queue.send("GET", "")).body).toEqual(before);
});
