// How a worker's slots are shared. They are plentiful, and what is scarce is trust.

/** Receivers have come to rely on getting no more connections from one worker for one queue. */
const MOST_FOR_A_HOST = 256;
const SMALL_SHARE = 4;
/** Enough for a steady stream to stay on time until its first answer. */
const NEWCOMERS_SHARE = 64;
const NEWCOMERS_BACKLOG = 16;
const NEWCOMER_FOR_MS = 1000;

export interface Slots {
  all: number;
  free: number;
}

/** What a worker knows of one host in one queue. */
export interface Reputation {
  /** Its last attempt to end got no answer in a long time. */
  hangs: boolean;
  /** Twice the attempts that it had at its last answer. */
  earned: number;
  /** Since it last ended an attempt, or first had a task. */
  silentMs: number;
  waiting: number;
}

/** How many attempts a host may have at once. With `ownConcurrency`, the queue's limiter bounds them instead. */
export function hostShare(
  { hangs, earned, silentMs, waiting }: Reputation,
  slots: Slots,
  ownConcurrency: boolean,
): number {
  if (hangs) return SMALL_SHARE;
  if (ownConcurrency && !isNearlyFull(slots)) return Number.POSITIVE_INFINITY;
  // While most slots are free, a target that takes minutes still gets its tasks on time.
  if (slots.free > (slots.all * 3) / 4) return MOST_FOR_A_HOST;
  const keepsUp = silentMs < NEWCOMER_FOR_MS && waiting <= NEWCOMERS_BACKLOG;
  return Math.min(MOST_FOR_A_HOST, Math.max(earned, keepsUp ? NEWCOMERS_SHARE : SMALL_SHARE));
}

/** How many more slots a queue may fill. It leaves as many free as it holds, so there are some for the next. */
export function queueRoom(held: number, slots: Slots, ownConcurrency: boolean): number {
  const fair = Math.ceil((slots.free - held) / 2);
  return Math.max(0, fair, ownConcurrency ? Math.floor(slots.free - slots.all / 8) : 0);
}

/** The last eighth is not for a queue's own concurrency, and a task that waits for it lacks workers, not trust. */
export const isNearlyFull = ({ all, free }: Slots): boolean => free <= all / 8;
