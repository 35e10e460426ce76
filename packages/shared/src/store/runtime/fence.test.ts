import { StoreUnavailable } from "@belfry/shared/platform";
import { members, openStore, put } from "@belfry/tests/store";
import { expect, inject, onTestFinished, test } from "vitest";
import { saveApiKey } from "../ops/api-keys/api-keys.ts";
import { claim } from "../ops/dispatch/claim.ts";
import { FORMAT } from "./version.ts";

const shard = { queue: "q", partition: 0 };

async function open(namespace?) {
  const store = await openStore(inject("servers").BELFRY_REDIS_URL, { namespace });
  onTestFinished(() => store.redis.close());
  return store;
}

test.each([
  ["of one shard", (store) => put(store, shard, "b")],
  ["of several shards", (store) => Promise.all([shard, { ...shard, queue: "r" }].map((one) => claim(store, one)))],
  ["outside the partitions", (store) => saveApiKey(store, { id: "k" })],
])("behind a later format's fence, a script %s writes nothing, and its process leaves the store", async (_, act) => {
  const store = await open();
  const { keys } = store;
  const watcher = await open(keys.namespace);
  await put(store, shard, "a");
  for (const key of [keys.meta("fence"), keys.ofPartition(0, "fence")])
    await watcher.redis.command(key, "set", key, FORMAT + 1);

  await expect(act(store)).rejects.toThrow(StoreUnavailable);
  expect(store.leftBehind.signal.reason.message).toMatch(new RegExp(`format ${FORMAT + 1}.*format ${FORMAT}`));
  await expect(store.clock.measure()).rejects.toThrow(StoreUnavailable);
  const apiKeys = await watcher.redis.command("", "exists", keys.meta("access_keys"));
  expect([await members(watcher, shard, "due"), apiKeys]).toEqual([["a"], 0]);
  await expect(open(keys.namespace)).rejects.toThrow(`has format ${FORMAT + 1}`);
});
