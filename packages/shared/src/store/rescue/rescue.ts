import type { Ref, Shard } from "@belfry/shared/model";
import { claim } from "../dispatch/claim.ts";
import { reminders } from "../dispatch/park.ts";
import { readRefs } from "../dispatch/refs.ts";
import { loadScript, runOnShard } from "../lib/script.ts";
import { loadSharedScript } from "../lib/shared-script.ts";
import type { Store } from "../store.ts";

const runFind = loadSharedScript(new URL("./find-stalls.lua", import.meta.url), { acknowledges: false });
const rescueScript = loadScript(new URL("./rescue.lua", import.meta.url), { acknowledges: false });

/** Only a poller requeues and trims. A visit that stayed overdue for that would hide other shards' visits. */
const TIDY_AFTER_MS = 1000;

export interface Stall {
  shard: Shard;
  /** No poller claims its tasks, their refs never reached the ready queue, or no worker starts them. */
  reason: "unvisited" | "unpublished" | "unstarted";
}

/** Each stall is told to one caller, and to another only after a while. */
export async function findStalls(store: Store, partition: number): Promise<Stall[]> {
  const found = await runFind<[queue: Buffer, reason: Buffer][]>(store, { queue: "", partition }, {}, 1);
  return found.map(([queue, reason]) => ({
    shard: { queue: String(queue), partition },
    reason: String(reason) as Stall["reason"],
  }));
}

/** Refs to a stalled shard's tasks, without the ready queue. None if it has moved on meanwhile. */
export async function rescue(store: Store, stall: Stall): Promise<Ref[]> {
  return (await refsOf(store, stall)).map((ref) => ({ ...ref, isRescued: true }));
}

async function refsOf(store: Store, { shard, reason }: Stall): Promise<Ref[]> {
  if (reason === "unvisited")
    return (await claim(store, shard, { tidyFromMs: Math.ceil(store.clock.nowMs()) + TIDY_AFTER_MS })).refs;
  const isUnpublished = reason === "unpublished";
  const [refs, hasLines] = await runOnShard<[Buffer, 1 | null]>(store, rescueScript, shard, { isUnpublished });
  return [...readRefs(refs), ...(isUnpublished && hasLines ? await reminders(store, shard) : [])];
}

/** Has a worker rescue the shard's claims and lines at its next look, before they are late. */
export async function noteUnpublished({ redis, keys }: Store, shard: Shard): Promise<void> {
  await redis.commandEvenIfFull(keys.ofShard(shard, "stalls"), "zadd", 0, shard.queue);
}
