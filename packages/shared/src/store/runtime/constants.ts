// What scripts and TypeScript must agree on. Scripts have all of it as the module `constants`.
import { DEFAULT_RETENTION, durationMs, END_REASONS, limits, MINUTE_MS, STATES } from "@belfry/shared/model";

export { DEFAULT_PRIORITY, PRIORITIES, STALL_MS } from "@belfry/shared/model";
export { FORMAT } from "./version.ts";
export { END_REASONS, STATES };

export const DEFAULT_RETENTION_MS = durationMs(DEFAULT_RETENTION);

/** The most tasks that one script handles, and about the most payload that it takes or hands back. */
export const SCRIPT_TASKS = 256;
export const SCRIPT_BYTES = 1024 * 1024;

/** A task is claimed up to this long before it is due, so that one claim serves a steady stream for a while. */
export const CLAIM_AHEAD_MS = 800;

/** How long a task's members may take to be gathered, before it is stored. */
export const GATHER_WITHIN_MS = 2 * MINUTE_MS;
export const AFTER_IDS = limits.afterIds;
export const WATCHES_ON_TASK = limits.watchesOnTask;

/**
 * The kinds of line, by what their tasks wait on. A line's name begins with its `mark`. `list` has the same tasks by due
 * time, for counts and searches. Only those in a line that `makesLate` can be overdue.
 */
export const LINES = {
  group: { mark: "", list: "lined_up", makesLate: true },
  slots: { mark: "\x1e", list: "parked", makesLate: true },
  hours: { mark: "\x1d", list: "closed" },
  tasks: { mark: "\x1c", list: "awaiting" },
};

/** The keys that a partition's shards share. docs/internals/architecture.md says what each holds. */
export const PARTITION_KEYS: Record<string, true> = Object.fromEntries(
  [
    ...["timers", "stalls", "pull_due"],
    ...["queue_copies", "windows", "limiters", "tags", "group_ids", "last_arrival", "barrier", "zones"],
    ...["deferred", "lined_up_from", "dead_counts", "last_expired", "open_counts"],
  ].map((name) => [name, true]),
);
/** These keep the names that they were first stored under, since Kvrocks renames a key by copying it. */
export const STORED_AS: Record<string, string> = { lines: "group_lines", last_arrival: "last_turn" };

export const VERSION_LENGTH = 8;
export const TOKEN_LENGTH = 8;
export const NONCE_LENGTH = 10;
export const DIGEST_LENGTH = 10;
/** A larger payload or result is kept beside the record. */
export const INLINE_BYTES = 1024;

/** The bits of a record: see record.lua. Marks share their byte with the state. */
export const MARK = { isReported: 8, isSnoozed: 16, hasOutput: 32, isOpenAttempt: 64, inGroup: 128 };
export const FLAG = {
  hasExpiry: 1,
  hasStatus: 2,
  payloadApart: 4,
  payloadOmitted: 8,
  moved: 16,
  inAttempt: 32,
  cancelAsked: 64,
  closesId: 128,
};
export const GROUP_FLAG = { hasLetGo: 1, isInLine: 2, staysFirst: 4, takesSlot: 8 };
