import { sleep } from "@belfry/shared/platform";
import { SCRIPT_TASKS, type Store } from "../../runtime/index.ts";

/** How long an attempt is its worker's without a heartbeat, by default. */
export const LEASE_MS = 2000;
/** Of a lease's length. */
export const RENEW_AFTER = 1 / 4;

/** How a worker gathers its calls to the store. */
interface Pace {
  /** An attempt may be started this long before it is due. Its worker holds the request until then. */
  aheadMs: number;
  /** Tasks that start ahead do so at multiples of this, and so share their calls and an fsync. */
  gridMs: number;
  /** How long a busy worker's successes wait for other results. If it dies meanwhile, they are delivered again. */
  successWaitMs: number;
  /** How often one of the workers looks for stalls. */
  lookEveryMs: number;
}

const IN_MEMORY: Pace = { aheadMs: 50, gridMs: 30, successWaitMs: 100, lookEveryMs: 100 };
/** A call costs three times as much there. */
const ON_DISK: Pace = { aheadMs: 200, gridMs: 120, successWaitMs: 200, lookEveryMs: 200 };
/** For a held request to leave once it is due. */
const LEAVING_MS = 10;

export const paceOf = ({ redis }: Store): Pace => (redis.isOnDisk ? ON_DISK : IN_MEMORY);

/** How many groups or schedules one visit sees to. Every partition may have some at once, and other calls wait behind them all. */
export const stepOf = ({ keys }: Store): number =>
  Math.ceil((4 * SCRIPT_TASKS) / Math.min(128, Math.max(16, keys.partitions.length)));

/** Waits until the requests that workers hold now have left. */
export const outlastHeldRequests = (store: Store): Promise<void> => sleep(paceOf(store).aheadMs + LEAVING_MS);
