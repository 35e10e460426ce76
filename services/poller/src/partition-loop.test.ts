import { openStore, put } from "@belfry/tests/store";
import { range, until } from "@belfry/tests/until";
import { expect, inject, onTestFinished, test } from "vitest";
import { PartitionLoop } from "./partition-loop.ts";

test("shards that fail are logged and tried again, and hold up no other of their partition", async () => {
  const store = await openStore(inject("servers").BELFRY_REDIS_URL);
  const shardOf = (queue) => ({ queue, partition: 0 });
  // More than one turn takes, and all ahead of the healthy one.
  const broken = range(20).map((n) => `broken${n}`);
  for (const queue of [...broken, "healthy"]) await put(store, shardOf(queue), "a");
  const claimedKeys = broken.map((queue) => store.keys.ofShard(shardOf(queue), "claimed"));
  for (const key of claimedKeys) await store.redis.command(key, "set", key, "not a sorted set");

  const [published, failed, stop] = [new Set(), new Set(), new AbortController()];
  const context = {
    store,
    publish: async ({ shard }) => published.add(shard.queue),
    log: { error: ({ queue }) => failed.add(queue) },
  };
  const running = new PartitionLoop(context, 0).run(stop.signal);
  onTestFinished(() => stop.abort() ?? running.then(() => store.redis.close()));
  await until(() => published.has("healthy") && failed.size === broken.length);
  expect(failed).toEqual(new Set(broken));
  await store.redis.command("", "del", ...claimedKeys);
  await until(() => published.size === broken.length + 1);
});
