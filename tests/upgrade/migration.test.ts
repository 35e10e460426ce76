import { createLog, parseRedisUrl } from "@belfry/shared/platform";
import { connectStore, migrate, readAudit, readQueue, setPause } from "@belfry/shared/store";
import { ownRedis } from "@belfry/tests/own-belfry";
import { openStore } from "@belfry/tests/store";
import { range, until } from "@belfry/tests/until";
import { expect, onTestFinished, test } from "vitest";
import { readReleased } from "../released/recorded.ts";
import { olderStore } from "./older-store.ts";

const log = createLog("tests", "silent");

/** The scripts of the last migration that ran to its end. */
let sentShas = [];

/** Migrates as a process that dies after this many scripts. Answers how many it ran. */
async function migrateFor(scripts: number, { env, namespace }) {
  const redis = { url: parseRedisUrl(env.BELFRY_REDIS_URL), minReplicas: 0 };
  const store = connectStore({ redis, namespace, partitions: 64 }, log);
  await until(() => store.clock.measure().then(() => true));
  const [evaluate, sent, shas] = [store.redis.evaluate.bind(store.redis), [], []];
  store.redis.evaluate = (...args) => {
    shas.push(args[0].sha);
    return sent.length < scripts ? sent[sent.push(evaluate(...args)) - 1] : Promise.reject(new Error("killed"));
  };
  if (scripts === Number.POSITIVE_INFINITY) sentShas = shas;
  await migrate(store, log, { key: null, by: "a test" }).catch((error) => expect(error.message).toBe("killed"));
  await Promise.all(sent);
  store.redis.close();
  return sent.length;
}

async function open({ env, namespace }, secretsKeys?) {
  const store = await openStore(env.BELFRY_REDIS_URL, { namespace, partitions: 64, secretsKeys });
  onTestFinished(() => store.redis.close());
  return store;
}

/** Without the audit entry, the key for tokens and what has the time of the start, which differ from one to the next. */
async function essence({ redis, namespace, contents }) {
  const all = Object.entries(await contents()).filter(([name]) => !/audit|token_key/.test(name));
  const timeless = async ([name, bytes]) => {
    const key = `${namespace}:${name}`;
    if (name.endsWith(":timers")) return [name, (await redis.zrange(key, 0, -1)).sort()];
    return [name, name.endsWith(":queue_copies") ? { ...(await redis.hgetall(key)), "@": undefined } : bytes];
  };
  return Object.fromEntries(await Promise.all(all.map(timeless)));
}

test.each(["0.1.0", "0.2.0"])(
  "a migration from %s that is cut short anywhere is completed by the next start, though an older worker is listed",
  async (release) => {
    const url = await ownRedis(["appendfsync no"]);
    const { secretsKey } = JSON.parse(readReleased(release, "seen.json"));
    const start = async (store) => (await open(store, secretsKey && [secretsKey])).redis.close();
    const whole = await olderStore(url, release);
    const scripts = await migrateFor(Number.POSITIVE_INFINITY, whole);
    expect([await whole.format(), scripts > 3 * 64]).toEqual([3, true]);
    await start(whole);
    const expected = await essence(whole);

    // Most scripts differ only in their partition. Where one kind gives way to the next, each cut is tried.
    const isNearTurn = (done) => sentShas.slice(Math.max(0, done - 2), done + 2).some((sha) => sha !== sentShas[done]);
    const cuts = range(scripts).filter((done) => done > 0 && (done % 16 === 0 || isNearTurn(done)));
    for (const done of cuts) {
      await whole.redis.flushall();
      const store = await olderStore(url, release);
      await store.report();
      await migrateFor(done, store);
      await start(store);
      expect(await essence(store), `after ${done} scripts`).toEqual(expected);
    }
  },
);

test("the process that completes a migration is the one that leaves an audit entry", async () => {
  const store = await olderStore();
  await migrateFor(5, store);
  const { found } = await readAudit(await open(store), { accepts: () => true, limit: 10 });
  expect(found).toMatchObject([{ action: "cluster.upgrade", detail: { by: "a service's start" } }]);
});

test("what a service wrote to a restored store, before it noticed the older format, displaces nothing", async () => {
  const store = await olderStore();
  const restored = await store.redis.hgetall(store.meta("api_keys"));
  await store.redis.hset(store.meta("access_keys"), "later", "{}");
  await migrateFor(Number.POSITIVE_INFINITY, store);
  expect(Object.keys(restored)).not.toEqual([]);
  expect(await store.redis.hgetall(store.meta("access_keys"))).toEqual({ ...restored, later: "{}" });
});

test("a step that a slow process repeats later undoes nothing", async () => {
  const store = await olderStore();
  await migrateFor(Number.POSITIVE_INFINITY, store);
  await setPause(await open(store), true);
  const before = await essence(store);
  await store.redis.set(store.meta("format"), '{"version":1,"partitions":64}');
  await migrateFor(Number.POSITIVE_INFINITY, store);
  expect(await essence(store)).toEqual(before);
});

test("queues that BELFRY_START_PAUSED paused one by one are let go by the resume, and where it was cut short all are paused", async () => {
  const [done, cut] = [await olderStore(), await olderStore()];
  await done.redis.hset(done.meta("pause"), { kind: "each", version: 5, copied: 5 });
  await done.redis.sadd(done.meta("paused_queues"), "orders");
  await cut.redis.hset(cut.meta("pause"), { kind: "each", version: 5 });
  for (const one of [done, cut]) await migrateFor(Number.POSITIVE_INFINITY, one);

  const store = await open(done);
  expect([store.isPaused, (await readQueue(store, "orders")).paused, (await open(cut)).isPaused]).toEqual([
    false,
    true,
    true,
  ]);
  await setPause(store, false);
  expect((await readQueue(store, "orders")).paused).toBeUndefined();
});
