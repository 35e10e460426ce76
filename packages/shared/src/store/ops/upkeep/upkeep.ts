// What a poller does at a shard's timers, beside claims and schedules. Each is one bounded step.
import { shardScript } from "../../runtime/index.ts";

/** Answers the ids of the attempts that it found interrupted. */
export const requeue = shardScript<{ deadLetterTopic?: boolean }, string[]>("requeue");

/** Answers how many tasks it erased. `earlyToMs` is for a store that is close to full. */
export const trim = shardScript<{ earlyToMs?: number }, number>("trim");

/** Answers how many tasks it ended. */
export const expireUntaken = shardScript<void, number>("expire");

/** Answers how many groups it looked at. No lease counts as lapsed before `tidyFromMs`. */
export const tendGroups = shardScript<{ regroup?: boolean; tidyFromMs?: number }, number>("tend-groups");

/** For a deleted queue's leftovers. */
export const sweep = shardScript<void>("sweep");
