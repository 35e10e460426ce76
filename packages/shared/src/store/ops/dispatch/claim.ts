import type { Ref, Shard } from "@belfry/shared/model";
import { type Store, shardScript, sharedScript } from "../../runtime/index.ts";
import { readRefs } from "./refs.ts";

/** How many tasks a claim takes is not known beforehand. */
const USUAL_CLAIM = 32;

export interface ClaimOptions {
  /** Undo the standing claims, and claim anew: whoever made them may have died before publishing. */
  republish?: boolean;
  /** Nothing is requeued or trimmed for this long. */
  tidyInMs?: number;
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

const run = sharedScript<ClaimOptions, Omit<Claim, "refs"> & { refs: string }>("claim");

export async function claim(store: Store, shard: Shard, options: ClaimOptions = {}): Promise<Claim> {
  const reply = await run(store, shard, options, USUAL_CLAIM);
  return { ...reply, refs: readRefs(reply.refs) };
}

export const releaseClaims = shardScript<void>("release");
