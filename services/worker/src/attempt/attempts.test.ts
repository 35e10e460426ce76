import { fullId } from "@belfry/shared/model";
import { createLog, StoreUnavailable } from "@belfry/shared/platform";
import { changeQueue, LEASE_MS, readTask } from "@belfry/shared/store";
import { useShard } from "@belfry/tests/shard";
import { put } from "@belfry/tests/store";
import { until } from "@belfry/tests/until";
import { expect, test, vi } from "vitest";
import { Attempts } from "./attempts.ts";
import { Leases } from "./leases.ts";

const { store, shard } = await useShard();
const log = createLog("tests", "silent");

test("a group's next task is given back if its queue's new settings cannot be read", async () => {
  const configure = () => changeQueue(store, shard.queue, (queue) => queue, { creates: true });
  const leases = new Leases(store, log, LEASE_MS);
  const attempts = new Attempts({ store, leases, log, journal: { note: vi.fn() }, mostWaitingResults: 1 });
  await configure();
  const { task } = await put(store, shard, fullId("first", "g"));
  await put(store, shard, fullId("second", "g"));
  const [begun] = await attempts.start([{ shard, host: "", refs: [task], slots: 1 }]);
  await configure();

  const reads = vi.spyOn(store.redis, "command").mockRejectedValueOnce(new StoreUnavailable("away"));
  const ended = { verdict: { kind: "succeeded" }, attempt: { startedAtMs: 1, durationMs: 1, status: 200 } };
  expect(await attempts.finish(begun.attempts[0], ended, { slotFor: "" })).toBeUndefined();
  expect([reads.mock.calls[0][1], leases.size]).toEqual(["hmget", 0]);
  const second = () => readTask(store, { queue: shard.queue, id: fullId("second", "g") });
  // No poller runs, so no lease lapses.
  await until(async () => (await second()).state === "scheduled");
  expect(await second()).toMatchObject({ attemptsEnded: 0, inAttempt: false });
});
