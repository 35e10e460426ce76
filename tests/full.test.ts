import { onOwnRedis } from "@belfry/tests/own-belfry";
import { range, until } from "@belfry/tests/until";
import { expect, test } from "vitest";

test("a full Redis holds schedules back and says so, and once there is room each follows its misfire", async () => {
  const { api, redis, target, output } = await onOwnRedis("standalone");
  const queue = api.queue("q");
  await queue.configure({ target: { url: target.url } });
  await queue.send("POST", "/pause");
  for (const misfire of ["all", "latest"]) await queue.schedule(misfire, { every: "1s", misfire });
  await redis.config("SET", "maxmemory", 1);
  const before = await queue.schedules();
  await until(() => /"queues":\["q"\].*schedules are held back/.test(output()));
  await until(() => before.every(({ nextRunAt }) => Date.now() > Date.parse(nextRunAt) + 3000));
  expect((await api.send("GET", "/metrics")).text).toMatch(/^belfry_schedule_holds_total [1-9]/m);
  expect(await queue.schedules()).toEqual(before);

  await redis.config("SET", "maxmemory", 0);
  const hasRun = async ({ id, nextRunAt }) => (await queue.get(`belfry:${Date.parse(nextRunAt)}:${id}`)).status === 200;
  await until(async () => (await queue.schedules()).every(({ runs }, n) => runs > before[n].runs));
  expect(await Promise.all(before.map(hasRun))).toEqual([true, false]);
});

test("a nearly full Redis erases finished tasks early, but none that is dead or has just ended, and opens no closed id", async () => {
  const { api, redis, target } = await onOwnRedis("standalone", { BELFRY_PARTITIONS: "1", BELFRY_TEST_CLOCK: "true" });
  const advance = (by) => api.send("POST", "/v1/clock/advance", { by });
  const queue = api.queue("q");
  await queue.configure({ target: { url: target.url } });
  // More than one step of trimming reads, and older than the rest.
  for (const n of range(300)) await queue.cancel(`closed${n}`, "?final=true");
  await queue.createAll([
    { id: "expired", runAt: "2020-01-01T00:00Z", expiresAfter: "1s" },
    { id: "done" },
    { id: "dead", target: { url: "http://127.0.0.1:1/" }, retry: { maxAttempts: 1 } },
    { id: "open", delay: "1h" },
    { id: "waiting", delay: "1h" },
  ]);
  await queue.cancel("open");
  await queue.counted({ expired: 1, cancelled: 301, succeeded: 1, dead: 1 });
  await advance("2m");
  await queue.create({ id: "recent" });
  await queue.reaches("recent", "succeeded");
  await advance("9m");
  await redis.config("SET", "maxmemory", 1);
  await queue.counted({ expired: 0, cancelled: 300, succeeded: 1, dead: 1, scheduled: 1 });
  expect((await queue.create({})).body).toMatchObject({ status: 507, code: "store_full" });
  expect((await queue.create({ id: "recent" })).body.state).toBe("succeeded");
  expect((await queue.create({ id: "closed7" })).body).toMatchObject({ state: "cancelled", final: true });
  expect([
    (await queue.cancel("waiting", "?final=true")).status,
    (await queue.cancel("new", "?final=true")).status,
  ]).toEqual([200, 507]);
  expect((await queue.send("DELETE", "?force=true")).status).toBe(200);
});
