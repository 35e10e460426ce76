import { createLog } from "@belfry/shared/platform";
import { memoryReadyQueue } from "@belfry/shared/ready";
import { claim, readTask } from "@belfry/shared/store";
import { openStore, put } from "@belfry/tests/store";
import { until } from "@belfry/tests/until";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { runWorker } from "./worker.ts";

test("an attempt whose start is answered by a clock that has gone back an hour is given back, and not held", async () => {
  const [store, ready, stop] = [
    await openStore(inject("servers").BELFRY_REDIS_URL),
    memoryReadyQueue(),
    new AbortController(),
  ];
  const shard = { queue: "q", partition: 0 };
  await put(store, shard, "a", { when: { delayMs: 0 } });
  const { refs } = await claim(store, shard);
  const readings = vi.spyOn(store.clock, "noteReading");
  readings.mockImplementation((storeMs) => ({ storeMs: storeMs - 3_600_000, atMs: performance.now(), speed: 1 }));

  const options = { concurrency: 8, drainMs: 0, leaseMs: 60_000, log: createLog("tests", "silent") };
  const working = runWorker({ store, source: ready, ...options }, stop.signal);
  onTestFinished(async () => {
    stop.abort();
    await working;
    store.redis.close();
  });
  await ready.publish({ shard, refs });
  // One for the start, and one for what follows it.
  await until(() => readings.mock.calls.length >= 2);
  expect(await readTask(store, { queue: "q", id: "a" })).toMatchObject({ state: "scheduled", attemptsEnded: 0 });
});
