import type { Shard } from "@belfry/shared/model";
import { loadSharedScript } from "../lib/shared-script.ts";
import type { Store } from "../store.ts";
import { LEASE_MS } from "./start.ts";

const run = loadSharedScript(new URL("./heartbeat.lua", import.meta.url), { acknowledges: false });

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
  const replies = await run<Buffer[]>(store, shard, { leases, leaseMs }, leases.length);
  return replies.map((reply) => reply.toString() as "held" | "lost");
}
