import { members, openStore, put } from "@belfry/tests/store";
import { afterEach, beforeEach, expect, inject, test, vi } from "vitest";
import { claim } from "../dispatch/claim.ts";
import { start } from "../dispatch/start.ts";
import { changeQueue } from "../queues/change.ts";
import { finishCopies } from "../queues/copy.ts";
import { readTimers } from "../upkeep/timers.ts";
import { expireUntaken } from "../upkeep/upkeep.ts";
import { putRight, setPause } from "./pause.ts";

const shard = { queue: "q", partition: 0 };
let store;
let warnings;
const log = { warn: (...args) => warnings.push(args) };
beforeEach(async () => {
  store = await openStore(inject("servers").BELFRY_REDIS_URL, { partitions: 2 });
  warnings = [];
});
afterEach(() => store.redis.close());

const configure = (settings) => changeQueue(store, "q", (queue) => ({ ...queue, settings }), { creates: true });
const lose = (...keys) => store.redis.command("", "del", ...keys);
const isDue = async (name) =>
  (await readTimers(store, 0, 100)).some((timer) => timer.name === name && timer.atMs < store.clock.nowMs() + 1000);

async function startOne(id, partition = 0) {
  const { task } = await put(store, { ...shard, partition }, id);
  const started = await start(store, { ...shard, partition }, [task], "token001");
  return started.starts?.[0].kind ?? started;
}

test.each([
  [true, "all-paused"],
  [false, "started"],
])(
  "a partition that loses its data starts nothing until it is put right, with paused: %s",
  async (isPaused, outcome) => {
    await configure({});
    await setPause(store, isPaused);
    await lose(store.keys.ofPartition(0, "queue_copies"));
    expect(await startOne("a")).toBe("all-paused");
    // Neither of these two may hide the loss.
    await setPause(store, isPaused);
    vi.spyOn(store.redis, "commandEvenIfFull").mockRejectedValueOnce(new Error("away"));
    await expect(putRight(store, { warn: () => undefined })).rejects.toThrow("away");
    await putRight(store, log);
    await putRight(store, log);
    expect([await startOne("b"), warnings]).toEqual([
      outcome,
      [[{ partitions: [0] }, expect.stringContaining("has lost")]],
    ]);
    await finishCopies(store);
    expect((await put(store, shard, "c", { queueVersion: 0 })).outcome).toBe("stale-queue");
  },
);

test("where {meta} loses the pause, the partitions follow it, and what they held is let go", async () => {
  await setPause(store, true);
  await put(store, shard, "held");
  expect([(await claim(store, shard)).refs, await isDue("q:republish")]).toEqual([[], false]);
  await lose(store.keys.meta("pause_of_all"));
  await putRight(store, log, [1]);
  await putRight(store, log, [0]);
  expect([store.isPaused, await isDue("q:republish")]).toEqual([false, true]);
  expect([await startOne("a", 0), await startOne("a", 1)]).toEqual(["started", "started"]);
});

test("a copy that a pause has overtaken does not end it", async () => {
  const evaluate = store.redis.evaluate.bind(store.redis);
  store.redis.evaluate = async (...args) => {
    store.redis.evaluate = evaluate;
    await setPause(store, true);
    return evaluate(...args);
  };
  await putRight(store, log);
  expect([store.isPaused, await startOne("a")]).toEqual([true, "all-paused"]);
});

test("a pulled task does not expire during the pause of everything, as a pushed one does not", async () => {
  await configure({ pull: true, expiresAfter: "1s" });
  await setPause(store, true);
  await put(store, shard, "a");
  expect([await expireUntaken(store, shard), await isDue("q:expiry")]).toEqual([0, false]);
  await setPause(store, false);
  expect([await isDue("q:expiry"), await expireUntaken(store, shard)]).toEqual([true, 1]);
  expect(await members(store, shard, "expired")).toEqual(["a"]);
});

test("once a partition's clock has gone back, notices are claimed anew, and a paused queue's groups chosen anew", async () => {
  await changeQueue(store, "q", (queue) => ({ ...queue, paused: true }), { creates: true });
  await put(store, shard, "g\x1fa");
  await claim(store, shard);
  await put(store, { ...shard, queue: "q:notices" }, "a");
  const key = store.keys.ofPartition(0, "queue_copies");
  await store.redis.command(key, "hset", key, "@", Date.now() + 3_600_000);
  await putRight(store, log);
  expect([await isDue("q:regroup"), await isDue("q:notices:republish")]).toEqual([true, true]);
});

test("a copy that was left unfinished before the clock went back is finished", async () => {
  await configure({});
  const key = store.keys.meta("queues_to_copy");
  await store.redis.command(key, "zadd", key, Date.now() + 3_600_000, "q");
  await finishCopies(store);
  expect(await store.redis.command(key, "zcard", key)).toBe(0);
});

test("a queue's resume lets go of the timers that its pause held, even where no task is left", async () => {
  const setPaused = (paused) => changeQueue(store, "q", (queue) => ({ ...queue, paused }), { creates: true });
  await setPaused(true);
  await expireUntaken(store, shard);
  expect(await isDue("q:expiry")).toBe(false);
  await setPaused(undefined);
  expect([await isDue("q:expiry"), await isDue("q:parked")]).toEqual([true, false]);
});
