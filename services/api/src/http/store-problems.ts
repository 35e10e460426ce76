import { Problem } from "@belfry/shared/input";
import { DiskFull, StoreFull, StoreUnavailable } from "@belfry/shared/platform";

export const STORE_FULL = new Problem(
  "store_full",
  "The store is at its limit and takes no new tasks. Stored ones are still delivered. Purge tasks, or give Redis more memory or Kvrocks more disk.",
);

const DISK_FULL = new Problem(
  "store_full",
  "Kvrocks's disk has no room at all, so nothing can be changed or delivered. Stored tasks are safe. Make room on it.",
);

/** The problem for a fault of the store; undefined for any other error. */
export function storeProblem(error: unknown): Problem | undefined {
  if (error instanceof StoreFull) return STORE_FULL;
  if (error instanceof DiskFull) return DISK_FULL;
  if (!(error instanceof StoreUnavailable)) return undefined;
  return new Problem(
    "store_unavailable",
    "Redis, or too many of its replicas, did not answer, so a change may or may not have been made. Send the same request again.",
  );
}

/** For a batch, in which a fault of the store fails only the items that it touches. */
export function asProblem(error: unknown): Problem {
  const problem = storeProblem(error);
  if (!problem) throw error;
  return problem;
}
