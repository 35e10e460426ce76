import type { Shard } from "@belfry/shared/model";
import { subscribe } from "@belfry/shared/platform";
import { LEASE_MS } from "../dispatch/start.ts";
import { loadScript, runOnShard } from "../lib/script.ts";
import { countOpen } from "../open/by-partition.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./permits.lua", import.meta.url), { acknowledges: false });

export interface PermitRequest {
  worker: string;
  /** Its attempts in progress. */
  held: number;
  /** How many more it could start now, and when the first of them was due. */
  want: number;
  oldestMs: number;
  /** Starts that it was granted and did not make, and whether one was the breaker's probe. */
  unspent: number;
  probeUnspent?: boolean;
  /** Requests that left later after their permits than usual, and by how much in all. */
  late?: { requests: number; ms: number };
  /** Its last success since it last asked, and its failures after that. */
  succeededAtMs?: number;
  failures: number;
  /** Its last grant said so. */
  countsOpen?: boolean;
}

export interface Grant {
  kind: "limited" | "paused";
  version: number;
  starts: number;
  /** How many attempts it may have at once. That can be fewer than it has, as after a limit was lowered. */
  quota: number;
  /** When to ask for those that were not granted. */
  waitMs: number;
  /** The queue has a concurrency, so other workers may be waiting for what this one holds. */
  isCounted: boolean;
  /** Each start needs a permit of its own. Otherwise one may take the place of an attempt that has ended. */
  isPaced: boolean;
  hasBreaker: boolean;
  isOpen: boolean;
  /** Open attempts count against the concurrency too. Each start then needs a permit of its own. */
  countsOpen: boolean;
}

/** No task has an empty id, and any one partition will do. */
export const limiterShard = ({ keys }: Store, queue: string): Shard => keys.shardOf(queue, "");

const channelOf = ({ keys }: Store): string => keys.meta("permits");

/** What the worker holds stays its own for `leaseMs`. */
export async function askForPermits(
  store: Store,
  queue: string,
  request: PermitRequest,
  leaseMs = LEASE_MS,
): Promise<Grant | { kind: "unlimited"; version: number }> {
  const open = request.countsOpen ? await countOpen(store, queue) : undefined;
  const input = { ...request, open, leaseMs, channel: channelOf(store) };
  const { room, ...grant } = JSON.parse(String(await runOnShard(store, script, limiterShard(store, queue), input)));
  if (typeof room !== "number") return grant;
  // An attempt is counted as open before its starter gives up the permit. So a count taken after the grant misses none.
  const starts = grant.starts && Math.max(0, Math.min(grant.starts, room - (await countOpen(store, queue))));
  return { ...grant, starts, countsOpen: true };
}

/** Has every worker that waits for the queue's permits ask again. */
export async function wakeWorkers(store: Store, queue: string): Promise<void> {
  await store.redis.command(channelOf(store), "publish", channelOf(store), queue);
}

/** Hears of the queues for which this worker should ask again. Only a hint: it asks on a timer too. */
export function watchPermits(
  store: Store,
  worker: string,
  hear: (queue: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const parse = (_: string, message: string): void => {
    const [queue = "", addressee = worker] = message.split(" ");
    if (addressee === worker) hear(queue);
  };
  return subscribe(store.redis.settings, [channelOf(store)], parse, signal);
}
