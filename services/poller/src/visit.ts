import { type Ref, readableId, type Shard } from "@belfry/shared/model";
import { DeadlineError, type Log, messageOf, StoreFull, StoreUnavailable, withDeadline } from "@belfry/shared/platform";
import {
  type Claim,
  claim,
  countSilentDeaths,
  expireUntaken,
  LEASE_MS,
  park,
  passOn,
  RENEW_AFTER,
  readNews,
  reminders,
  requeue,
  type Store,
  sweep,
  type TimerKind,
  tendGroups,
  tendHours,
  trim,
} from "@belfry/shared/store";
import { fireSchedules } from "./fire-schedules.ts";
import type { HeldSchedules } from "./held-schedules.ts";
import type { PollerCounters } from "./metrics.ts";
import type { Publisher } from "./publisher.ts";

export interface VisitContext {
  store: Store;
  publisher: Publisher;
  deadLetterTopic: boolean;
  counters: PollerCounters;
  heldSchedules: HeldSchedules;
  log: Log;
}

export type Visited = "worked" | "idle";

const LOGGED_IDS = 32;
/** Refs that are due no sooner than this can wait for others to share their message. */
const IN_NO_HURRY_MS = 150;

/** Each does one bounded step, and answers whether it found work. */
const HANDLERS: Record<TimerKind, (context: VisitContext, shard: Shard, isTakingOver: boolean) => Promise<unknown>> = {
  // The last owner may have died between a claim and its publication.
  tasks: visitTasks,
  republish: (context, shard) => visitTasks(context, shard, true),
  schedules: fireSchedules,
  groups: (context, shard) => tendGroups(context.store, shard, { tidyInMs: tidyInMs(context, shard) }),
  regroup: (context, shard) => tendGroups(context.store, shard, { tidyInMs: tidyInMs(context, shard), regroup: true }),
  hours: openHours,
  watches: tellWaiters,
  expiry: ({ store }, shard) => expireUntaken(store, shard),
  parked: async ({ store, publisher }, shard) =>
    publisher.send({ shard, refs: await reminders(store, shard), canWait: true }),
  sweep: ({ store }, shard) => sweep(store, shard),
};

/** Serves one of a shard's timers. */
export async function visit(
  context: VisitContext,
  shard: Shard,
  kind: TimerKind,
  isTakingOver: boolean,
): Promise<Visited> {
  return (await HANDLERS[kind](context, shard, isTakingOver)) ? "worked" : "idle";
}

/** Claims the tasks that are nearly due, and publishes their refs for the workers. Meanwhile it tidies up. */
async function visitTasks(context: VisitContext, shard: Shard, republish: boolean): Promise<boolean> {
  const { store, publisher } = context;
  const claimed = await claim(store, shard, { republish, tidyInMs: tidyInMs(context, shard) });
  const refs = claimed.hasLines ? await joinLines(store, shard, claimed.refs) : claimed.refs;
  const soonMs = store.clock.nowMs() + IN_NO_HURRY_MS;
  publisher.send({ shard, refs, canWait: claimed.isRefill || refs.every(({ dueAtMs }) => dueAtMs > soonMs) });
  await tidy(context, shard, claimed);
  return claimed.refs.length > 0 || claimed.needsRequeue || claimed.needsTrim;
}

async function openHours({ store, counters }: VisitContext, shard: Shard): Promise<boolean> {
  const { woken, hasWorked } = await tendHours(store, shard);
  counters.woken.inc({ waiting_on: "hours" }, woken);
  return hasWorked;
}

/** The waiters may be on a node that is silent. That must not hold up this partition, and the news is read again. */
async function tellWaiters({ store, deadLetterTopic, counters, log }: VisitContext, shard: Shard): Promise<boolean> {
  const news = await readNews(store, shard);
  const telling = passOn(store, shard, news ?? [], deadLetterTopic).map(async (passing) => {
    const heard = await passing;
    counters.woken.inc({ waiting_on: "tasks" }, heard.filter((one) => one === "woken").length);
    counters.deadByDependency.inc(heard.filter((one) => one === "dead").length);
  });
  await withDeadline(Promise.all(telling), IN_NO_HURRY_MS).catch((error) => {
    const isAway = error instanceof StoreUnavailable || error instanceof DeadlineError;
    if (!isAway) log.error(shard, `telling waiters failed: ${messageOf(error)}`);
  });
  return news !== undefined;
}

/** A due task whose host has a line goes straight to its end, with no trip to a worker. Answers the other refs. */
async function joinLines(store: Store, shard: Shard, refs: Ref[]): Promise<Ref[]> {
  const nowMs = store.clock.nowMs();
  const due = refs.filter(({ dueAtMs }) => dueAtMs <= nowMs);
  const notParked = await park(store, shard, due, { onlyJoins: true }).catch((error) =>
    error instanceof StoreFull ? due : Promise.reject(error),
  );
  return [...notParked, ...refs.filter(({ dueAtMs }) => dueAtMs > nowMs)];
}

async function tidy(
  { store, deadLetterTopic, counters, log }: VisitContext,
  shard: Shard,
  claimed: Claim,
): Promise<void> {
  if (claimed.needsRequeue) {
    const ids = await requeue(store, shard, { deadLetterTopic });
    counters.interruptions.inc(ids.length);
    const fields = { ...shard, interrupted: ids.length, taskIds: ids.slice(0, LOGGED_IDS).map(readableId) };
    if (ids.length > 0) log.info(fields, "requeued attempts whose worker went silent");
    await countSilentDeaths(store, shard.queue, ids);
  }
  if (claimed.needsTrim) await trim(store, shard, {});
}

/**
 * After an outage, a stall or a jump of the clock, every lease looks lapsed. Workers get as long to report as a lease
 * has left when they renew it.
 */
function tidyInMs({ store: { redis, keys, clock } }: VisitContext, shard: Shard): number | undefined {
  const steadySinceMs = Math.max(redis.steadySinceMs(keys.ofShard(shard, "timers")), clock.jumpedAtMs);
  const waitMs = steadySinceMs + LEASE_MS * (1 - RENEW_AFTER) - performance.now();
  return waitMs > 0 ? Math.ceil(waitMs) : undefined;
}
