import { readTimers, saveSchedules, takeCensus } from "@belfry/shared/store";
import { members, openStore, PAST, put } from "@belfry/tests/store";
import { range } from "@belfry/tests/until";
import { expect, inject, onTestFinished, test } from "vitest";
import { fireSchedules } from "./fire-schedules.ts";
import { pollerCounters } from "./metrics.ts";

const counters = pollerCounters();
const shard = { queue: "q", partition: 0 };

async function storeWith(schedules) {
  const store = await openStore(inject("servers").BELFRY_REDIS_URL);
  onTestFinished(() => store.redis.close());
  const due = {
    kind: "cron",
    rule: "0 0 * * *",
    timezone: "UTC",
    givenAtMs: 0,
    createdAtMs: 0,
    digest: "",
    runs: 0,
    nextRunAtMs: PAST.runAtMs,
  };
  await saveSchedules(
    store,
    shard,
    schedules.map((more, n) => ({
      id: `s${n}`,
      schedule: { ...due, ...more },
      content: { tags: [], spec: {}, payload: "" },
    })),
  );
  const logged = [];
  return {
    store,
    logged,
    fire: () => fireSchedules({ store, counters, log: { error: (fields) => logged.push(fields) } }, shard),
  };
}

test("two pollers at once make one task for each occurrence", async () => {
  const { store, fire } = await storeWith([{ misfire: "all", maxRuns: 100 }]);
  while ((await Promise.all([fire(), fire()])).includes(true));
  expect(await members(store, shard, "due")).toEqual(
    range(100).map((n) => `belfry:${PAST.runAtMs + n * 86_400_000}:s0`),
  );
});

test("a backlog of schedules goes behind a neighbour that is due, and is still reported as old", async () => {
  const { store, fire } = await storeWith(range(200).map(() => ({})));
  await put(store, { queue: "neighbour", partition: 0 }, "a", { when: { delayMs: 0 } });
  await fire();
  expect((await readTimers(store, 0, 10)).at(-1).name).toBe("q:schedules");
  await store.clock.measure();
  await expect
    .poll(async () => (await takeCensus(store)).overdue)
    .toContainEqual({ queue: "q:schedules", tasks: 0, oldestAtMs: PAST.runAtMs });
});

test("a schedule whose next time cannot be worked out is logged, and holds up no other", async () => {
  const { store, fire, logged } = await storeWith([{ timezone: "Mars/Olympus" }, {}]);
  expect([await fire(), await fire(), logged]).toEqual([true, false, [{ queue: "q", scheduleId: "s0" }]]);
  expect([await members(store, shard, "due"), (await members(store, shard, "upcoming")).length]).toEqual([
    [expect.stringMatching(/:s1$/)],
    2,
  ]);
});
