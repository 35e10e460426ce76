import type { Ref, Shard } from "@belfry/shared/model";
import { loadScript, runOnShard } from "../lib/script.ts";
import type { Store } from "../store.ts";
import { readRefs } from "./refs.ts";

const script = loadScript(new URL("./claim.lua", import.meta.url), { acknowledges: false });

export interface ClaimOptions {
  /** Publish the standing claims again now: whoever made them may have died before publishing. */
  republish?: boolean;
  /** Leases that lapse before this time are left until then. */
  requeueFromMs?: number;
}

export interface Claim {
  refs: Ref[];
  /** They join a backlog that workers already hold. */
  isRefill: boolean;
  /** Some of the shard's tasks are parked. */
  hasLines: boolean;
  needsRequeue: boolean;
  needsTrim: boolean;
}

export async function claim(store: Store, shard: Shard, options: ClaimOptions = {}): Promise<Claim> {
  type Flag = Buffer | null;
  const [refs, requeue, trim, refill, lines] = await runOnShard<[Buffer, ...Flag[]]>(store, script, shard, options);
  return { refs: readRefs(refs), isRefill: !!refill, hasLines: !!lines, needsRequeue: !!requeue, needsTrim: !!trim };
}
