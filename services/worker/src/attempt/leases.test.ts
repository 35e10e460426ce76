import { openStore } from "@belfry/tests/store";
import { until } from "@belfry/tests/until";
import { expect, inject, onTestFinished, test } from "vitest";
import { jointControl, Leases, OwnLease } from "./leases.ts";

test("a bundle's request is cut short only when the last of its leases is lost", () => {
  const leases = ["a", "b"].map((id) => new OwnLease({ queue: "q", partition: 0 }, id, "token001", 0));
  const withdrawn = [];
  const control = jointControl(leases);
  for (const [step, index] of [0, 0, 1].entries()) {
    control.withdraw = () => withdrawn.push(step);
    leases[index].withdraw();
  }
  expect(withdrawn).toEqual([2]);
});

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
