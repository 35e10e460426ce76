import { openStore, put } from "@belfry/tests/store";
import { range } from "@belfry/tests/until";
import { afterAll, afterEach, expect, inject, test, vi } from "vitest";
import { claim } from "../ops/dispatch/claim.ts";
import { start } from "../ops/dispatch/start.ts";
import { SCRIPT_BYTES } from "./constants.ts";

const store = await openStore(inject("servers").BELFRY_REDIS_URL, { partitions: 2 });
afterAll(() => store.redis.close());
afterEach(() => vi.restoreAllMocks());

async function shardsWithATask(prefix) {
  const shards = range(5).map((n) => ({ queue: `${prefix}${n}`, partition: n % 2 }));
  for (const shard of shards) await put(store, shard, `of-${shard.queue}`);
  return shards;
}

test("one call serves several shards, each with its own tasks", async () => {
  const shards = await shardsWithATask("whole");
  const evaluate = vi.spyOn(store.redis, "evaluate");
  const claims = await Promise.all(shards.map((shard) => claim(store, shard)));
  expect(claims.map(({ refs }) => refs.map(({ id }) => id))).toEqual(shards.map(({ queue }) => [`of-${queue}`]));
  expect(evaluate).toHaveBeenCalledTimes(1);
});

test("a queue that fails in a shared call says why, and the others are served", async () => {
  const shards = await shardsWithATask("mixed");
  const key = store.keys.ofShard(shards[2], "claimed");
  await store.redis.command(key, "set", key, "not a sorted set");
  const outcomes = await Promise.allSettled(shards.map((shard) => claim(store, shard)));
  expect(outcomes.map(({ value }) => value?.refs.length)).toEqual([1, 1, undefined, 1, 1]);
  expect(outcomes[2].reason.message).toMatch(
    store.redis.isOnDisk ? /section\.lua:\d+: WRONGTYPE/ : /WRONGTYPE.*claims\.lua:\d+/,
  );
});

test("a server that refuses a call across partitions gets one for each", async () => {
  const [first, second] = [await shardsWithATask("first"), await shardsWithATask("second")];
  const evaluate = vi.spyOn(store.redis, "evaluate");
  evaluate.mockRejectedValueOnce(new Error("CROSSSLOT Keys in request don't hash to the same slot"));
  for (const shards of [first, second]) {
    evaluate.mock.calls.length = 0;
    const claims = await Promise.all(shards.map((shard) => claim(store, shard)));
    expect(claims.map(({ refs }) => refs.length)).toEqual([1, 1, 1, 1, 1]);
  }
  expect(evaluate).toHaveBeenCalledTimes(2);
});

test("the shards of one call share its bound on payloads, and those past it are served alone", async () => {
  const shards = range(8).map((n) => ({ queue: `large${n}`, partition: 0 }));
  for (const shard of shards) await put(store, shard, "a", { payload: Buffer.alloc(SCRIPT_BYTES / 4, "1") });
  const claims = await Promise.all(shards.map((shard) => claim(store, shard)));
  const evaluate = vi.spyOn(store.redis, "evaluate");
  const started = await Promise.all(shards.map((shard, n) => start(store, shard, claims[n].refs, "consumer")));
  expect(started.map(({ starts }) => starts[0].kind)).toEqual(shards.map(() => "started"));
  expect((await evaluate.mock.results[0].value).filter(Boolean)).toHaveLength(4);
});
