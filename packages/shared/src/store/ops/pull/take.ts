import type { Shard, Task } from "@belfry/shared/model";
import { decodeRecord, type Store, sharedScript } from "../../runtime/index.ts";
import { type Permit, permitIn, type QueueHold } from "../dispatch/start.ts";

export interface TakeRequest {
  priority: number;
  count: number;
  /** Leaves the tasks that came due later. */
  dueByMs: number;
  /** It stops before a large payload that would pass this, or with `mayOverrun` after it. */
  maxBytes: number;
  mayOverrun: boolean;
  token: string;
  leaseMs: number;
  /** The version of the queue that the caller knows. */
  queueVersion: number;
  permit?: Permit;
}

export interface Taken {
  nowMs: number;
  tasks: Task[];
  /** When the first of the shard's other tasks of that priority is due. Infinity is never. */
  nextDueMs: number;
}

type Refusal = QueueHold | "stale-queue";
type Reply = { hold?: Refusal; nowMs: number; ids: string[]; raw: Buffer[]; nextDueMs: string };

const run = sharedScript<object, Reply>("take", { acknowledges: true });

export async function take(store: Store, shard: Shard, request: TakeRequest): Promise<Taken | Refusal> {
  const input = { ...request, permit: permitIn(store, shard, request.permit), isTake: true };
  const reply = await run(store, shard, input, request.count);
  store.clock.notePartition(shard.partition, reply.nowMs);
  if (reply.hold) return reply.hold;
  const tasks = reply.ids.map((id, index) => decodeRecord(id, reply.raw[index] as Buffer));
  return { nowMs: reply.nowMs, tasks, nextDueMs: Number(reply.nextDueMs) };
}
