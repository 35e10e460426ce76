import { START_AHEAD_MS } from "@belfry/shared/model";
import { sleep } from "@belfry/shared/platform";
import type { Store } from "../store.ts";

/** For a held request to leave once it is due. */
const LEAVING_MS = 10;

/** Not in format 1, where an api of 0.1.0 would answer a pause without waiting for held requests. */
export const startAheadMs = ({ format }: Store): number => (format >= 2 ? START_AHEAD_MS : 0);

/**
 * Waits until the requests that workers hold now have left. It waits in format 1 too, since a worker may learn of an
 * upgrade before this process does.
 */
export const outlastHeldRequests = (): Promise<void> => sleep(START_AHEAD_MS + LEAVING_MS);
