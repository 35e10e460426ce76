// What a poller does at a shard's timers, beside claims and schedules. Each is one bounded step. They take durations, since
// a process's reading of the store's clock is wrong for a moment after that has been changed.
import { shardScript } from "../../runtime/index.ts";

/** Answers the ids of the attempts that it found interrupted. */
export const requeue = shardScript<{ deadLetterTopic?: boolean }, string[]>("requeue");

/** Answers how many tasks it erased. `earlyAfterMs` is for a store that is close to full. */
export const trim = shardScript<{ earlyAfterMs?: number }, number>("trim");

/** Answers how many tasks it ended. */
export const expireUntaken = shardScript<void, number>("expire");

/** Answers how many groups it looked at. No lease counts as lapsed for `tidyInMs`. */
export const tendGroups = shardScript<{ regroup?: boolean; tidyInMs?: number }, number>("tend-groups");

/** For a deleted queue's leftovers. */
export const sweep = shardScript<void>("sweep");
