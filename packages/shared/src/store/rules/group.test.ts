import { fullId } from "@belfry/shared/model";
import { openStore, put } from "@belfry/tests/store";
import { range } from "@belfry/tests/until";
import { afterAll, expect, inject, test } from "vitest";
import { finish } from "../ops/dispatch/finish.ts";
import { start } from "../ops/dispatch/start.ts";
import { readGroup } from "../ops/groups/read-groups.ts";
import { copyQueue } from "../ops/queues/copy.ts";
import { requeue } from "../ops/upkeep/upkeep.ts";

const store = await openStore(inject("servers").BELFRY_REDIS_URL);
afterAll(() => store.redis.close());

const SUCCESS = { verdict: { kind: "succeeded" }, attempt: { startedAtMs: 1, durationMs: 1 } };

async function groupWith(queue, perGroup) {
  const shard = { queue, partition: 0 };
  await copyQueue(store, { name: queue, version: 1, settings: { perGroup } });
  return { shard, add: async (id) => (await put(store, shard, fullId(id, "g"))).task };
}

test("a rate holds for a group that empties after each task", async () => {
  const { shard, add } = await groupWith("emptying", { rate: { limit: 40, per: "1s" } });
  const startsMs = [];
  for (const n of range(20)) {
    const task = await add(String(n));
    // It asks again at once, so that no wait of its own keeps the rate.
    for (let tries = 0; startsMs.length === n && tries < 10_000; tries++) {
      const { starts, facts } = await start(store, shard, [task], "token001");
      if (starts[0].kind === "started") startsMs.push(facts.nowMs);
    }
    await finish(store, shard, [{ id: task.id, token: "token001", ended: SUCCESS }]);
  }
  expect(startsMs[19] - startsMs[0]).toBeGreaterThanOrEqual(18 * 25);
});

test.each([
  [true, "a"],
  [false, "b"],
])("while a task that kills workers is put off, ordered: %s has %s next", async (ordered, next) => {
  const { shard, add } = await groupWith(`killer-${ordered}`, { ordered });
  const killer = await add("a");
  await add("b");
  // The first repeats are prompt, and then each waits a random time.
  for (let lapses = 0; lapses < 3; lapses++) {
    const { starts } = await start(store, shard, [killer], `token00${lapses}`, { leaseMs: -1 });
    expect(starts[0].kind).toBe("started");
    await requeue(store, shard, {});
  }
  expect((await readGroup(store, { name: shard.queue }, "g")).nextId).toBe(fullId(next, "g"));
});

test.each([
  [2, undefined],
  [3, fullId("b", "g")],
])("while a task of priority %s waits for the slot, a group's next takes it: %s", async (waitingPriority, next) => {
  const { shard, add } = await groupWith(`outranked-${waitingPriority}`, {});
  const first = await add("a");
  await add("b");
  await start(store, shard, [first], "token001");
  const result = { id: first.id, token: "token001", ended: SUCCESS, slotFor: "", waitingPriority };
  const { finished } = await finish(store, shard, [result], { nextToken: "token002", leaseMs: 2000 });
  expect(finished[0].successor?.id).toBe(next);
});
