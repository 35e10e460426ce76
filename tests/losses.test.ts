import { rmSync } from "node:fs";
import { freePort } from "@belfry/cli/servers/ports";
import { startRedis } from "@belfry/cli/servers/redis";
import { deploy } from "@belfry/tests/processes";
import { startReceiver } from "@belfry/tests/receiver";
import { scratchDir, tools } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { Redis } from "ioredis";
import { Webhook } from "standardwebhooks";
import { expect, inject, onTestFinished, test } from "vitest";

const LOST = /Redis has lost writes.*emptied, restored from a backup/g;

/** A Belfry on a Redis of its own, which the test may empty or fill. */
async function onOwnRedis(mode, settings = {}) {
  const [dir, port, receiver] = [scratchDir(), await freePort(), await startReceiver()];
  const server = await startRedis({ dir, port }, tools);
  const servers = { ...inject("servers"), BELFRY_REDIS_URL: `redis://127.0.0.1:${port}` };
  const belfry = await deploy(mode, servers, settings, ["api", "poller", "worker"]);
  const redis = new Redis(port, "127.0.0.1");
  onTestFinished(async () => {
    await Promise.all([belfry.stop(), redis.disconnect(), receiver.close()]);
    await server.stop("SIGKILL");
    rmSync(dir, { recursive: true });
    expect(belfry.output()).not.toMatch(/"level":"(error|fatal)"/);
  });
  /** Until every process has left its note in the store as it is now. */
  async function seen() {
    const sinceMs = Date.now();
    await until(
      async () =>
        (await redis.zcount(`${belfry.env.BELFRY_NAMESPACE}:{meta}:pulses`, sinceMs + 1, "+inf")) ===
        belfry.services.length,
    );
  }
  return { ...belfry, redis, seen, target: receiver.target(), otherTarget: receiver.target() };
}

test("after Redis is emptied under running services, a task is delivered or refused, and the log says why", async () => {
  const { api, redis, seen, target, output } = await onOwnRedis("cluster");
  const [configured, implicit, own] = [api.queue("configured"), api.queue("implicit"), { target: { url: target.url } }];
  await configured.configure(own);
  await Promise.all([configured.create({}), implicit.create(own)]);
  await Promise.all([configured.counted({ succeeded: 1 }), implicit.counted({ succeeded: 1 }), seen()]);
  await redis.flushall();

  const [task, schedule] = [await configured.create({}), await configured.schedule("s", { every: "1h" })];
  for (const { body } of [task, schedule]) expect(body.detail).toMatch(/target: is required/);
  await implicit.createAll(range(200).map((id) => ({ id, payload: 1, ...own })));
  await implicit.counted({ succeeded: 200 });
  const webhook = new Webhook((await implicit.secrets())[0]);
  for (const { body, headers } of target.deliveries.slice(2)) webhook.verify(body, headers);
  await until(() => output().match(LOST)?.length === 3);
  await until(
    async () =>
      (await implicit.cancel("x", "?final=true")).status === 200 &&
      (await api.send("GET", "/v1/cluster")).body.format === 2,
  );
});

test("after Redis goes back to a backup, tasks follow the queues that it has, and the log says why", async () => {
  const { api, redis, seen, target, otherTarget, output } = await onOwnRedis("cluster");
  const [older, newer] = [api.queue("older"), api.queue("newer")];
  await older.configure({ target: { url: target.url } });
  await seen();
  const dump =
    'local all = {} for _, name in ipairs(redis.call("KEYS", "*")) do all[#all + 1] = { name, redis.call("DUMP", name) } end return all';
  const backup = await redis.callBuffer("eval", dump, 0);
  for (const queue of [older, newer]) {
    await queue.configure({ target: { url: otherTarget.url } });
    await queue.create({});
    await queue.counted({ succeeded: 1 });
  }
  await seen();
  await redis.multi([["flushall"], ...backup.map(([name, bytes]) => ["restore", name, 0, bytes])]).exec();

  expect((await newer.create({})).body.detail).toMatch(/target: is required/);
  await older.createAll(range(100).map((id) => ({ id })));
  await older.counted({ succeeded: 100 });
  await until(() => output().match(LOST)?.length === 3);
  await older.create({ id: "after" });
  await until(() => target.deliveries.some(({ id }) => id === "after"));
});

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

test("a nearly full Redis erases expired and cancelled tasks early, but opens no closed id", async () => {
  const { api, redis, target } = await onOwnRedis("standalone", { BELFRY_PARTITIONS: "1" });
  const queue = api.queue("q");
  await queue.configure({ target: { url: target.url } });
  // More than one step of trimming reads, and older than the rest.
  for (const n of range(300)) await queue.cancel(`closed${n}`, "?final=true");
  await queue.createAll([
    { id: "expired", runAt: "2020-01-01T00:00Z", expiresAfter: "1s" },
    { id: "open", delay: "1h" },
    { id: "waiting", delay: "1h" },
  ]);
  await queue.cancel("open");
  await queue.counted({ expired: 1, cancelled: 301 });
  await redis.config("SET", "maxmemory", 1);
  await queue.counted({ expired: 0, cancelled: 300 });
  expect((await queue.create({ id: "closed7" })).body).toMatchObject({ state: "cancelled", final: true });
  expect([
    (await queue.cancel("waiting", "?final=true")).status,
    (await queue.cancel("new", "?final=true")).status,
  ]).toEqual([200, 507]);
});
