import { sleep } from "@belfry/shared/platform";
import type { Store } from "../../runtime/index.ts";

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
  /** How long a busy worker's results wait for others. */
  resultsWaitMs: number;
  /** How often one of the workers looks for stalls. */
  lookEveryMs: number;
}

const IN_MEMORY: Pace = { aheadMs: 50, gridMs: 30, resultsWaitMs: 20, lookEveryMs: 100 };
/** A call costs three times as much there. */
const ON_DISK: Pace = { aheadMs: 200, gridMs: 120, resultsWaitMs: 200, lookEveryMs: 200 };
/** For a held request to leave once it is due. */
const LEAVING_MS = 10;

export const paceOf = ({ redis }: Store): Pace => (redis.isOnDisk ? ON_DISK : IN_MEMORY);

/** Waits until the requests that workers hold now have left. */
export const outlastHeldRequests = (store: Store): Promise<void> => sleep(paceOf(store).aheadMs + LEAVING_MS);
