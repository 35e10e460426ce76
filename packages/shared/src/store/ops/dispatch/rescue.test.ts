import { STALL_MS } from "@belfry/shared/model";
import { draft, members, openStore, put } from "@belfry/tests/store";
import { range, until } from "@belfry/tests/until";
import { afterEach, beforeEach, expect, inject, test } from "vitest";
import { claim } from "../dispatch/claim.ts";
import { park } from "../dispatch/park.ts";
import { start } from "../dispatch/start.ts";
import { changeQueue } from "../queues/change.ts";
import { createTasks } from "../tasks/create.ts";
import { findStalls, noteUnpublished, rescue } from "./rescue.ts";

const shard = { queue: "q", partition: 0 };
let store;
beforeEach(async () => {
  store = await openStore(inject("servers").BELFRY_REDIS_URL);
});
afterEach(() => store.redis.close());

const stallOf = (reason) => until(async () => (await findStalls(store, 0)).find((stall) => stall.reason === reason));
const idsOf = (refs) => refs.map(({ id }) => id);

test("a task that no poller claims is rescued, and not before it has stood still", async () => {
  const fromMs = performance.now();
  await put(store, shard, "a");
  const stall = await stallOf("tasks");
  expect(performance.now() - fromMs).toBeGreaterThanOrEqual(STALL_MS - 1);
  expect(await rescue(store, stall)).toMatchObject([{ id: "a", isRescued: true }]);
});

test("a claim that nobody starts is told to one worker at a time, and starts once", async () => {
  await put(store, shard, "a");
  const published = (await claim(store, shard)).refs;
  const told = await until(async () => {
    const all = (await Promise.all(range(10).map(() => findStalls(store, 0)))).flat();
    return all.length > 0 && all;
  });
  expect(told).toEqual([{ shard, reason: "unstarted" }]);
  const rescued = await rescue(store, told[0]);
  expect((await start(store, shard, rescued, "rescuer1")).starts).toMatchObject([{ kind: "started" }]);
  expect((await start(store, shard, published, "consumer")).starts).toEqual([{ kind: "dropped" }]);
  expect(await members(store, shard, "stalls")).toEqual([]);
});

test("a backlog that has just moved is left to its workers", async () => {
  await createTasks(store, shard, [draft("a"), draft("b")]);
  const { refs } = await claim(store, shard);
  const key = store.keys.ofShard(shard, "stalls");
  const stall = await stallOf("unstarted");
  const { nowMs } = (await start(store, shard, refs.slice(0, 1), "consumer")).facts;
  expect(Number(await store.redis.command(key, "zscore", key, stall.shard.queue))).toBe(nowMs + STALL_MS);
});

test("refs that never reached the ready queue are rescued before they are due", async () => {
  const runAtMs = Math.ceil(store.clock.nowMs()) + 790;
  await put(store, shard, "a", { when: { runAtMs } });
  await claim(store, shard);
  await noteUnpublished(store, shard);
  const stalls = await findStalls(store, 0);
  expect(stalls).toEqual([{ shard, reason: "unpublished" }]);
  expect(await rescue(store, stalls[0])).toMatchObject([{ id: "a", dueAtMs: runAtMs }]);
});

test("a paused queue gives a rescuer nothing", async () => {
  await put(store, shard, "a");
  expect(idsOf((await claim(store, shard)).refs)).toEqual(["a"]);
  await changeQueue(store, shard.queue, (queue) => ({ ...queue, paused: true }), { creates: true });
  for (const reason of ["tasks", "unpublished", "unstarted"])
    expect(await rescue(store, { shard, reason })).toEqual([]);
});

test("the start of one claim does not hide others that never reached the ready queue", async () => {
  await createTasks(store, shard, [draft("a"), draft("b")]);
  const { refs } = await claim(store, shard);
  await noteUnpublished(store, shard);
  await start(store, shard, refs.slice(0, 1), "consumer");
  expect(await findStalls(store, 0)).toEqual([{ shard, reason: "unpublished" }]);
});

test("a line whose reminder never reached the ready queue is rescued", async () => {
  await put(store, shard, "a");
  expect(await park(store, shard, (await claim(store, shard)).refs)).toEqual([]);
  await rescue(store, { shard, reason: "unstarted" });
  await noteUnpublished(store, shard);
  expect(await rescue(store, await stallOf("unpublished"))).toMatchObject([{ id: "a", isReminder: true }]);
});

test("a lapsed lease, which only a poller requeues, does not keep its shard's visit overdue", async () => {
  await put(store, shard, "a");
  const { nowMs } = (await start(store, shard, (await claim(store, shard)).refs, "consumer", { leaseMs: 0 })).facts;
  await rescue(store, { shard, reason: "tasks" });
  const key = store.keys.ofShard(shard, "timers");
  expect(Number(await store.redis.command(key, "zscore", key, shard.queue))).toBeGreaterThan(nowMs + STALL_MS);
});

test("a stale ref does not make a stalled claim look like a backlog that moves", async () => {
  await put(store, shard, "a");
  const [ref] = (await claim(store, shard)).refs;
  const key = store.keys.ofShard(shard, "stalls");
  await store.redis.command(key, "zadd", key, 1, shard.queue);
  await start(store, shard, [{ ...ref, version: "outdated" }], "consumer");
  expect(await findStalls(store, 0)).toEqual([{ shard, reason: "unstarted" }]);
});
