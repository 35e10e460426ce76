import type { Shard } from "@belfry/shared/model";
import { loadScript, runOnShard } from "../lib/script.ts";
import type { Store } from "../store.ts";
import { LEASE_MS } from "./start.ts";

const script = loadScript(new URL("./heartbeat.lua", import.meta.url), { acknowledges: false });

export interface Lease {
  id: string;
  token: string;
}

export async function heartbeat(
  store: Store,
  shard: Shard,
  leases: Lease[],
  leaseMs = LEASE_MS,
): Promise<("held" | "lost")[]> {
  const replies = await runOnShard<Buffer[]>(store, script, shard, { leases, leaseMs });
  return replies.map((reply) => reply.toString() as "held" | "lost");
}
