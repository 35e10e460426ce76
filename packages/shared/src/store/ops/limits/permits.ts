import { DEFAULT_PRIORITY, type Shard } from "@belfry/shared/model";
import { subscribe } from "@belfry/shared/platform";
import { command, type Store, shardScript } from "../../runtime/index.ts";
import { LEASE_MS, RENEW_AFTER } from "../dispatch/pace.ts";
import type { Permit } from "../dispatch/start.ts";
import { countOpen } from "../pull/by-partition.ts";

/** What the limiter has yet to hear. */
export interface LimiterNews {
  /** Starts of its latest grant that were not made, and whether one was the breaker's probe. */
  unspent?: number;
  probeUnspent?: boolean;
  /** Requests that left later after their permits than usual, and by how much in all. */
  late?: { requests: number; ms: number };
  /** When the latest attempt to succeed had begun, and the failures after that success. */
  successStartedAtMs?: number;
  failures?: number;
}

export interface PermitRequest extends LimiterNews {
  holder: string;
  /** Its attempts in progress, and the permits that it has not used yet. */
  held: number;
  /** How many more it could start now, and the priority and due time of the first of them. */
  want: number;
  priority?: number;
  oldestMs: number;
  /** It takes starts up to this far ahead. */
  aheadMs?: number;
  /** Its last grant said so. */
  countsOpen?: boolean;
  /** It wants none only for the moment, and is to stay among those that wait for as long as it would have. */
  keepsPlace?: boolean;
}

export interface Grant {
  permit: Permit;
  starts: number;
  /** How many more count as this holder's, so that it need not ask for each of a stream. */
  spare: number;
  /** Under a rate: how long after the grant the first start may be, and each after the one before. */
  firstInMs?: number;
  intervalMs?: number;
  /** How many attempts it may have at once. That can be fewer than it has, as after a limit was lowered. */
  quota: number;
  /** When to ask for those that were not granted. */
  waitMs: number;
  /** That of the most urgent task for which another holder waits. */
  waitingPriority?: number;
  isPaused?: boolean;
  /** The queue has a concurrency, so others may be waiting for what this holder has. */
  isCounted: boolean;
  hasBreaker: boolean;
  isBreakerOpen: boolean;
  /** Where open attempts count against the concurrency too: how many of the starts they leave room for. */
  usable?: number;
}

const run = shardScript<object, (Grant & { room?: number }) | false>("permits");

/** No task has an empty id, and any one partition will do. */
export const limiterShard = ({ keys }: Store, queue: string): Shard => keys.shardOf(queue, "");

const channelOf = ({ keys }: Store): string => keys.meta("permits");

/** False for a queue with no limits. What the holder has counts as its own for `leaseMs`, and its permit ends before that. */
export async function askForPermits(store: Store, queue: string, request: PermitRequest, leaseMs = LEASE_MS) {
  const open = request.countsOpen ? await countOpen(store, queue) : undefined;
  const untilMs = performance.now() + leaseMs * (1 - RENEW_AFTER);
  const input = { priority: DEFAULT_PRIORITY, ...request, open, leaseMs, channel: channelOf(store) };
  const grant = await run(store, limiterShard(store, queue), input);
  if (grant) grant.permit.untilMs = untilMs;
  // An attempt is counted as open before its starter gives up the permit. So a count taken after the grant misses none.
  if (grant && typeof grant.room === "number")
    grant.usable = grant.starts && Math.max(0, Math.min(grant.starts, grant.room - (await countOpen(store, queue))));
  return grant as Grant | false;
}

/** Has everybody who waits for the queue's permits ask again. */
export async function wakeHolders(store: Store, queue: string): Promise<void> {
  await command(store, "publish", channelOf(store), queue);
}

/** Hears of the queues for which this holder should ask again. Only a hint: it asks on a timer too. */
export function watchPermits(
  store: Store,
  holder: string,
  hear: (queue: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const parse = (_: string, message: string): void => {
    const [queue = "", addressee = holder] = message.split(" ");
    if (addressee === holder) hear(queue);
  };
  return subscribe(store.redis.settings, [channelOf(store)], parse, signal);
}
