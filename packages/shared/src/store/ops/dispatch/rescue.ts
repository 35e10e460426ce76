import type { Ref, Shard } from "@belfry/shared/model";
import { type Store, shardScript, sharedScript } from "../../runtime/index.ts";
import { PUT_OFF_MS, timerNamed } from "../upkeep/timers.ts";
import { claim } from "./claim.ts";
import { reminders } from "./park.ts";
import { readRefs } from "./refs.ts";

export interface Stall {
  shard: Shard;
  /** No poller has served its timer of that kind, its refs never reached the ready queue, or no worker starts them. */
  reason: "tasks" | "republish" | "unpublished" | "unstarted";
}

type Found = { missed: string[]; stalled: { queue: string; reason: Stall["reason"] }[] };

const runFind = sharedScript<void, Found | false>("find-stalls");
const runRescue = shardScript<{ isUnpublished: boolean }, { refs: string; hasLines: boolean }>("rescue");

export async function findStalls(store: Store, partition: number): Promise<Stall[]> {
  const { missed = [], stalled = [] } = (await runFind(store, { queue: "", partition })) || {};
  const unserved = missed
    .map(timerNamed)
    .flatMap(({ queue, kind }) => (kind === "tasks" || kind === "republish" ? { queue, reason: kind } : []));
  return [...unserved, ...stalled].map(({ queue, reason }) => ({ shard: { queue, partition }, reason }));
}

/** Refs to a stalled shard's tasks, without the ready queue. None if it has moved on meanwhile. */
export async function rescue(store: Store, stall: Stall): Promise<Ref[]> {
  return (await refsOf(store, stall)).map((ref) => ({ ...ref, isRescued: true }));
}

async function refsOf(store: Store, { shard, reason }: Stall): Promise<Ref[]> {
  // Only a poller requeues and trims. A timer that stayed overdue for that would hide other shards'.
  if (reason === "tasks" || reason === "republish")
    return (await claim(store, shard, { tidyInMs: PUT_OFF_MS, republish: reason === "republish" })).refs;
  const isUnpublished = reason === "unpublished";
  const { refs, hasLines } = await runRescue(store, shard, { isUnpublished });
  return [...readRefs(refs), ...(isUnpublished && hasLines ? await reminders(store, shard) : [])];
}

/** Has a worker rescue the shard's claims and lines at its next look, before they are late. */
export async function noteUnpublished({ redis, keys }: Store, shard: Shard): Promise<void> {
  await redis.commandEvenIfFull(keys.ofShard(shard, "stalls"), "zadd", 0, shard.queue);
}
