import { createLog, parseRedisUrl } from "@belfry/shared/platform";
import { connectStore, migrate, readAudit, readQueue, setPause } from "@belfry/shared/store";
import { ownRedis } from "@belfry/tests/own-belfry";
import { openStore } from "@belfry/tests/store";
import { range, until } from "@belfry/tests/until";
import { expect, onTestFinished, test } from "vitest";
import { olderStore } from "./older-store.ts";

const log = createLog("tests", "silent");

/** Migrates as a process that dies after this many scripts. Answers how many it ran. */
async function migrateFor(scripts: number, { env, namespace }) {
  const redis = { url: parseRedisUrl(env.BELFRY_REDIS_URL), minReplicas: 0 };
  const store = connectStore({ redis, namespace, partitions: 64 }, log);
  await until(() => store.clock.measure().then(() => true));
  const [evaluate, sent] = [store.redis.evaluate.bind(store.redis), []];
  store.redis.evaluate = (...args) =>
    sent.length < scripts ? sent[sent.push(evaluate(...args)) - 1] : Promise.reject(new Error("killed"));
  await migrate(store, log, { key: null, by: "a test" }).catch((error) => expect(error.message).toBe("killed"));
  await Promise.all(sent);
  store.redis.close();
  return sent.length;
}

async function open({ env, namespace }) {
  const store = await openStore(env.BELFRY_REDIS_URL, { namespace, partitions: 64 });
  onTestFinished(() => store.redis.close());
  return store;
}

/** Without the audit entry and the key for tokens, which differ from one start to the next. */
const essence = (contents) =>
  Object.fromEntries(Object.entries(contents).filter(([name]) => !/audit|token_key/.test(name)));

test("a migration that is cut short after any script is completed by the next start, though an older worker is listed", async () => {
  const url = await ownRedis(["appendfsync no"]);
  const whole = await olderStore(url);
  const scripts = await migrateFor(Number.POSITIVE_INFINITY, whole);
  expect([await whole.format(), scripts > 2 * 64]).toEqual([2, true]);
  const expected = essence(await whole.contents());

  for (const done of range(scripts).slice(1)) {
    await whole.redis.flushall();
    const store = await olderStore(url);
    await store.report();
    await migrateFor(done, store);
    (await open(store)).redis.close();
    expect(essence(await store.contents()), `after ${done} scripts`).toEqual(expected);
  }
});

test("the process that completes a migration is the one that leaves an audit entry", async () => {
  const store = await olderStore();
  await migrateFor(5, store);
  const { found } = await readAudit(await open(store), { accepts: () => true, limit: 10 });
  expect(found).toMatchObject([{ action: "cluster.upgrade", detail: { by: "a service's start" } }]);
});

test("what a service wrote to a restored store, before it noticed the older format, displaces nothing", async () => {
  const store = await olderStore();
  const restored = await store.redis.hgetall(store.meta("api_keys"));
  await store.redis.hset(store.meta("scoped_keys"), "later", "{}");
  await migrateFor(Number.POSITIVE_INFINITY, store);
  expect(Object.keys(restored)).not.toEqual([]);
  expect(await store.redis.hgetall(store.meta("scoped_keys"))).toEqual({ ...restored, later: "{}" });
});

test("a step that a slow process repeats later undoes nothing", async () => {
  const store = await olderStore();
  await migrateFor(Number.POSITIVE_INFINITY, store);
  await setPause(await open(store), true);
  const before = essence(await store.contents());
  await store.redis.set(store.meta("format"), '{"version":1,"partitions":64}');
  await migrateFor(Number.POSITIVE_INFINITY, store);
  expect(essence(await store.contents())).toEqual(before);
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
