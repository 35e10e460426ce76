import type { Shard } from "@belfry/shared/model";
import type { Lease } from "../dispatch/heartbeat.ts";
import { loadSharedScript } from "../lib/shared-script.ts";
import type { Store } from "../store.ts";

const run = loadSharedScript(new URL("./extend.lua", import.meta.url), { acknowledges: true });

export interface Extension extends Lease {
  leaseMs: number;
  /** The lease ends no later. */
  openUntilMs?: number;
  /** JSON text. */
  progress?: string;
}

export interface Extended {
  leaseUntilMs: number;
  cancelRequested: boolean;
}

/** Undefined for an attempt that is over. */
export async function extend(store: Store, shard: Shard, extensions: Extension[]): Promise<(Extended | undefined)[]> {
  const replies = await run<([number, 1 | null] | null)[]>(store, shard, { extensions }, extensions.length);
  return replies.map((reply) => (reply ? { leaseUntilMs: reply[0], cancelRequested: reply[1] === 1 } : undefined));
}
