// What a poller does at a shard's timers, beside claims and schedules. Each is one bounded step. They take durations, since
// a process's reading of the store's clock is wrong for a moment after that has been changed.
import type { Shard } from "@belfry/shared/model";
import { type Store, shardScript } from "../../runtime/index.ts";
import { stepOf } from "../dispatch/pace.ts";

/** Answers the ids of the attempts that it found interrupted. */
export const requeue = shardScript<{ deadLetterTopic?: boolean }, string[]>("requeue");

/** Answers how many tasks it erased. `earlyAfterMs` is for a store that is close to full. */
export const trim = shardScript<{ earlyAfterMs?: number }, number>("trim");

/** Answers how many tasks it ended. */
export const expireUntaken = shardScript<void, number>("expire");

const runTend = shardScript<object, number>("tend-groups");

/** Answers how many groups it looked at. No lease counts as lapsed for `tidyInMs`. */
export const tendGroups = (store: Store, shard: Shard, how?: { regroup?: boolean; tidyInMs?: number }) =>
  runTend(store, shard, { ...how, step: stepOf(store) });

/** For a deleted queue's leftovers. */
export const sweep = shardScript<void>("sweep");
