// How a worker's slots are shared. They are plentiful, and what is scarce is trust.

/** Receivers have come to rely on getting no more connections from one worker for one queue. */
const MOST_FOR_A_HOST = 256;
const SMALL_SHARE = 4;
/** Enough for a steady stream to stay on time until its first answer. */
const NEWCOMERS_SHARE = 64;
const NEWCOMERS_BACKLOG = 16;
const NEWCOMER_FOR_MS = 1000;
/** Of the slots, to hosts that have earned nothing. So a target that takes minutes still gets its tasks on time. */
const ON_CREDIT = 1 / 8;
/** Of the slots, from queues that have their own concurrency. */
const KEPT_BACK = 1 / 8;

export interface Slots {
  all: number;
  free: number;
  /** Where it is not, tasks that are held back keep their queue's other tasks waiting. */
  isParking: boolean;
}

/** What a worker knows of one host in one queue. */
export interface Reputation {
  /** Its last attempt to end took long and got no answer, and nor did any other meanwhile. */
  hangs: boolean;
  /** Twice the attempts that it had at its last answer. */
  earned: number;
  /** Since it last ended an attempt, or first had a task. */
  silentMs: number;
  waiting: number;
  busySlots: number;
}

/** How many attempts a host may have at once. With `ownConcurrency`, the queue's limiter bounds them instead. */
export function hostShare(
  { hangs, earned, silentMs, waiting, busySlots }: Reputation,
  slots: Slots,
  ownConcurrency: boolean,
): number {
  if (hangs && slots.isParking) return SMALL_SHARE;
  if (ownConcurrency && slots.free > slots.all * KEPT_BACK) return Number.POSITIVE_INFINITY;
  const heldByOthers = slots.all - slots.free - busySlots;
  if (heldByOthers < slots.all * ON_CREDIT) return MOST_FOR_A_HOST;
  const keepsUp = silentMs < NEWCOMER_FOR_MS && waiting <= NEWCOMERS_BACKLOG;
  return Math.min(MOST_FOR_A_HOST, Math.max(earned, keepsUp ? NEWCOMERS_SHARE : SMALL_SHARE));
}

/** How many more slots a queue may fill. It leaves as many free as it holds, so there are some for the next. */
export function queueRoom(held: number, slots: Slots, ownConcurrency: boolean): number {
  const fair = Math.ceil((slots.free - held) / 2);
  return Math.max(0, fair, ownConcurrency ? Math.floor(slots.free - slots.all * KEPT_BACK) : 0);
}

/** A task that waits then lacks workers, not trust. */
export const isNearlyFull = ({ all, free }: Slots): boolean => free <= all / 32;
