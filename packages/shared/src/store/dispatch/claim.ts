import type { Ref, Shard } from "@belfry/shared/model";
import { loadSharedScript } from "../lib/shared-script.ts";
import type { Store } from "../store.ts";
import { readRefs } from "./refs.ts";

const run = loadSharedScript(new URL("./claim.lua", import.meta.url), { acknowledges: false });

/** How many tasks a claim takes is not known beforehand. */
const USUAL_CLAIM = 32;

export interface ClaimOptions {
  /** Publish the standing claims again now: whoever made them may have died before publishing. */
  republish?: boolean;
  /** Nothing is requeued or trimmed before this time. */
  tidyFromMs?: number;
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
  const [refs, requeue, trim, refill, lines] = await run<[Buffer, ...Flag[]]>(store, shard, options, USUAL_CLAIM);
  return { refs: readRefs(refs), isRefill: !!refill, hasLines: !!lines, needsRequeue: !!requeue, needsTrim: !!trim };
}
