import type { Shard, Task } from "@belfry/shared/model";
import { decodeRecord } from "../lib/record.ts";
import { SCRIPT_BYTES } from "../lib/script.ts";
import { loadSharedScript } from "../lib/shared-script.ts";
import type { Store } from "../store.ts";

const run = loadSharedScript(new URL("./take.lua", import.meta.url), { acknowledges: true });

export interface TakeRequest {
  count: number;
  /** Leaves the tasks that came due later. */
  dueByMs: number;
  /** It stops before a large payload that would pass this, or with `mayOverrun` after it. */
  maxBytes: number;
  mayOverrun: boolean;
  token: string;
  leaseMs: number;
  /** The version of the queue that the caller knows, and the one under which it has permits. */
  queueVersion: number;
  permitVersion?: number;
}

export interface Taken {
  nowMs: number;
  tasks: Task[];
  /** When the first of the shard's other tasks is due. Infinity is never. */
  nextDueMs: number;
}

type Reply = [nowMs: number, idsAndRecords: Buffer[], nextDueMs: number | null];

/** "closed" is a queue that is paused, or does not pull. */
type Refused = "closed" | "all-paused" | "stale-queue";

export async function take(store: Store, shard: Shard, request: TakeRequest): Promise<Taken | Refused> {
  const input = { ...request, maxBytes: Math.min(request.maxBytes, SCRIPT_BYTES), callBytes: SCRIPT_BYTES };
  const reply = await run<Reply | Buffer>(store, shard, input, request.count);
  if (!Array.isArray(reply)) return String(reply) as Refused;
  const [nowMs, flat, nextDueMs] = reply;
  const tasks = Array.from({ length: flat.length / 2 }, (_, n) =>
    decodeRecord(String(flat[2 * n]), flat[2 * n + 1] as Buffer),
  );
  return { nowMs, tasks, nextDueMs: nextDueMs ?? Number.POSITIVE_INFINITY };
}
