import { startLoneRedis } from "@belfry/tests/servers";
import { draft, members, openStore } from "@belfry/tests/store";
import { range } from "@belfry/tests/until";
import { Redis } from "ioredis";
import { afterAll, expect, test } from "vitest";
import { claim } from "../../ops/dispatch/claim.ts";
import { countTasks } from "../../ops/reports/counts.ts";
import { forecast } from "../../ops/reports/forecast.ts";
import { groupsWithTask } from "../../ops/search/group-indexes.ts";
import { cancelTasks } from "../../ops/tasks/change.ts";
import { createTasks } from "../../ops/tasks/create.ts";

const server = await startLoneRedis([], "disk");
const store = await openStore(server.env.BELFRY_REDIS_URL);
const client = new Redis(server.env.BELFRY_REDIS_URL);
afterAll(async () => {
  store.redis.close();
  client.disconnect();
  await server.stop();
});

const MINUTE_MS = 60_000;
const FROM_MS = Date.UTC(2090, 0, 1);
const shardOf = (queue) => ({ queue, partition: 0 });

async function inBatches(count, send) {
  for (let from = 0; from < count; from += 250) await send(range(Math.min(250, count - from)).map((n) => from + n));
}

const add = (queue, count, runAtOf, name = "t") =>
  inBatches(count, (numbers) =>
    createTasks(
      store,
      shardOf(queue),
      numbers.map((n) => draft(`${name}${n}`, { when: { runAtMs: runAtOf(n) }, wantsTask: false })),
    ),
  );

const cancel = (queue, count) =>
  inBatches(count, (numbers) =>
    cancelTasks(
      store,
      shardOf(queue),
      numbers.map((n) => ({ id: `t${n}` })),
    ),
  );

/** How many entries RocksDB has stepped over for `work`, the deleted ones included. */
async function stepsOf(work) {
  for (const [name, value] of [
    ["commands", "*"],
    ["ratio", 100],
    ["record-threshold-ms", 0],
    ["record-max-len", 1000],
  ])
    await client.config("SET", `profiling-sample-${name}`, value);
  await client.call("perflog", "reset");
  await work();
  const log = String(await client.call("perflog", "get", 1000));
  await client.config("SET", "profiling-sample-ratio", 0);
  expect(log).toMatch(/get_from_memtable_count/);
  return [...log.matchAll(/internal_(?:key|delete)_skipped_count = (\d+)/g)].reduce(
    (sum, [, count]) => sum + Number(count),
    0,
  );
}

test("that count sees the deleted entries at the front of one of Kvrocks's own sets", async () => {
  const names = range(5000).map((n) => `m${n}`);
  await client.zadd("own", 1, "last", ...names.flatMap((name) => [0, name]));
  await client.zrem("own", ...names);
  expect(await stepsOf(() => client.zrange("own", 0, 0))).toBeGreaterThan(5000);
});

test("a claim passes none of the tasks that have gone before, even at the same instant", async () => {
  await add("gone", 6000, (n) => (n < 5000 ? 1000 : 2000));
  await add("gone", 1000, () => 1000, "u");
  await cancel("gone", 5000);
  expect(await stepsOf(async () => expect((await claim(store, shardOf("gone"))).refs).toHaveLength(32))).toBeLessThan(
    500,
  );
});

test("a task for now passes none of those that were cancelled for later", async () => {
  await add("gap", 6000, (n) => FROM_MS + n);
  await cancel("gap", 5000);
  await add("gap", 3, () => 1000, "now");
  expect(await stepsOf(async () => expect((await claim(store, shardOf("gap"))).refs).toHaveLength(3))).toBeLessThan(
    500,
  );
  expect(await members(store, shardOf("gap"), "due")).toHaveLength(1000);
});

test("a backlog is counted exactly, without a walk through it", async () => {
  await add("backlog", 12_000, (n) => Date.UTC(2020, 0, 1) + n * 20 * MINUTE_MS);
  const count = async () => expect((await countTasks(store, "backlog")).counts.overdue).toBe(12_000);
  expect(await stepsOf(count)).toBeLessThan(3000);
});

test("a forecast is exact on half hours, for few tasks and for one instant, and else still adds up", async () => {
  const steps = (queue, fromMs, count, stepMs) => forecast(store, queue, fromMs, fromMs + count * stepMs, stepMs);
  await add("even", 12_000, (n) => FROM_MS + n * 300);
  expect(await steps("even", FROM_MS, 3, 30 * MINUTE_MS)).toEqual([6000, 6000, 0]);
  const byMinute = await steps("even", FROM_MS, 60, MINUTE_MS);
  expect(byMinute.reduce((sum, count) => sum + count)).toBe(12_000);
  expect(byMinute.filter((count) => Math.abs(count - 200) > 2)).toEqual([]);

  await add("instant", 5000, () => FROM_MS + 7 * MINUTE_MS);
  expect(await steps("instant", FROM_MS + 1, 3, 5 * MINUTE_MS)).toEqual([0, 5000, 0]);

  const times = range(1500).map((n) => FROM_MS + ((n * n * 7919) % (100 * MINUTE_MS)));
  await add("few", times.length, (n) => times[n]);
  const inStep = (step) => times.filter((atMs) => Math.floor((atMs - FROM_MS - 12_345) / 777_777) === step).length;
  expect(await steps("few", FROM_MS + 12_345, 6, 777_777)).toEqual(range(6).map(inStep));
});

test("the tags that were deleted are passed neither to count the rest nor to look for a grouped id", async () => {
  const key = store.keys.ofShard(shardOf(""), "tags");
  const entries = (numbers) => numbers.map((n) => `order:${10_000 + n}\0q\0t${n}`);
  await inBatches(6000, (numbers) =>
    store.redis.command(key, "zadd", key, ...entries(numbers).flatMap((entry) => [0, entry])),
  );
  await inBatches(5000, (numbers) => store.redis.command(key, "zrem", key, ...entries(numbers)));
  const read = async () =>
    expect([await store.redis.command(key, "zcard", key), await groupsWithTask(store, "q", "t1", 5)]).toEqual([
      1000,
      [],
    ]);
  expect(await stepsOf(read)).toBeLessThan(500);
});
