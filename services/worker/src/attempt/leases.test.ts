import { openStore } from "@belfry/tests/store";
import { until } from "@belfry/tests/until";
import { expect, inject, onTestFinished, test } from "vitest";
import { Leases } from "./leases.ts";

test("a heartbeat that fails is logged with its shard and cause", async () => {
  const store = await openStore(inject("servers").BELFRY_REDIS_URL);
  const shard = { queue: "q", partition: 0 };
  await store.redis.command("", "set", store.keys.ofShard(shard, "records"), "not a hash");
  const [logged, stop] = [[], new AbortController()];
  const leases = new Leases(store, { error: (...line) => logged.push(line) }, 2000);
  leases.hold(shard, "a", "token001", performance.now());
  const keeping = leases.keep(stop.signal);
  onTestFinished(() => stop.abort() ?? keeping.then(() => store.redis.close()));
  expect(await until(() => logged[0])).toEqual([shard, expect.stringMatching(/WRONGTYPE.*tasks\.lua:\d+/)]);
});
