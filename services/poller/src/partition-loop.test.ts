import { openStore, put } from "@belfry/tests/store";
import { range, until } from "@belfry/tests/until";
import { expect, inject, onTestFinished, test, vi } from "vitest";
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
    publisher: { send: ({ shard, refs }) => refs.length > 0 && published.add(shard.queue) },
    log: { error: ({ queue }) => failed.add(queue) },
  };
  const loop = new PartitionLoop(context, 0);
  loop.assign(true);
  const running = loop.run(stop.signal);
  onTestFinished(() => stop.abort() ?? running.then(() => store.redis.close()));
  await until(() => published.has("healthy") && failed.size === broken.length);
  expect(failed).toEqual(new Set(broken));
  await store.redis.command("", "del", ...claimedKeys);
  await until(() => published.size === broken.length + 1);
});

test("a poller visits another's partition when that one does not", async () => {
  const store = await openStore(inject("servers").BELFRY_REDIS_URL);
  await put(store, { queue: "q", partition: 0 }, "a");
  const [published, stop, inc] = [[], new AbortController(), vi.fn()];
  const publisher = { send: ({ refs }) => published.push(...refs) };
  const running = new PartitionLoop({ store, publisher, counters: { covers: { inc } } }, 0).run(stop.signal);
  onTestFinished(() => stop.abort() ?? running.then(() => store.redis.close()));
  await until(() => published.length > 0);
  expect(published).toMatchObject([{ id: "a" }]);
  expect(inc).toHaveBeenCalled();
});
