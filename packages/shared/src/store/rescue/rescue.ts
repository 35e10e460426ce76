import type { Ref, Shard } from "@belfry/shared/model";
import { claim } from "../dispatch/claim.ts";
import { readRefs } from "../dispatch/refs.ts";
import { loadScript, runOnShard } from "../lib/script.ts";
import { loadSharedScript } from "../lib/shared-script.ts";
import type { Store } from "../store.ts";

const runFind = loadSharedScript(new URL("./find-stalls.lua", import.meta.url), { acknowledges: false });
const rescueScript = loadScript(new URL("./rescue.lua", import.meta.url), { acknowledges: false });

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
export async function rescue(store: Store, { shard, reason }: Stall): Promise<Ref[]> {
  const refs =
    reason === "unvisited"
      ? (await claim(store, shard)).refs
      : readRefs(await runOnShard<Buffer>(store, rescueScript, shard, { isUnpublished: reason === "unpublished" }));
  return refs.map((ref) => ({ ...ref, isRescued: true }));
}

/** Has a worker rescue the shard's claims at its next look, before they are late. */
export async function noteUnpublished({ redis, keys }: Store, shard: Shard): Promise<void> {
  await redis.commandEvenIfFull(keys.ofShard(shard, "stalls"), "zadd", "XX", 0, shard.queue);
}
