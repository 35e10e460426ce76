import { isLeftovers, isReminders, isSchedules, parentOf, type Ref, type Shard } from "@belfry/shared/model";
import { type Log, StoreFull } from "@belfry/shared/platform";
import type { PublishRefs } from "@belfry/shared/ready";
import {
  type Claim,
  claim,
  LEASE_MS,
  park,
  releaseClaims,
  reminders,
  requeue,
  type Store,
  sweep,
  trim,
} from "@belfry/shared/store";
import { fireSchedules } from "./fire-schedules.ts";
import type { HeldSchedules } from "./held-schedules.ts";
import type { PollerCounters } from "./metrics.ts";

export interface VisitContext {
  store: Store;
  publish: PublishRefs;
  deadLetterTopic: boolean;
  counters: PollerCounters;
  heldSchedules: HeldSchedules;
  log: Log;
}

export type Visited = "worked" | "idle" | "unpublished";

/** One bounded turn of everything that a shard needs. With `republish`, its standing claims are published again. */
export async function visit(context: VisitContext, shard: Shard, republish: boolean): Promise<Visited> {
  const { store } = context;
  const parent = { ...shard, queue: parentOf(shard.queue) };
  if (isSchedules(shard.queue)) return (await fireSchedules(context, parent)) ? "worked" : "idle";
  if (isReminders(shard.queue)) return publishRefs(context, parent, await reminders(store, parent), true);
  if (isLeftovers(shard.queue)) return sweep(store, shard).then(() => "idle");
  return visitTasks(context, shard, republish);
}

/** Claims the tasks that are nearly due, and publishes their refs for the workers. Meanwhile it tidies up. */
async function visitTasks(context: VisitContext, shard: Shard, republish: boolean): Promise<Visited> {
  const { store } = context;
  const claimed = await claim(store, shard, { republish, requeueFromMs: requeueFromMs(store, shard) });
  const refs = claimed.hasLines ? await joinLines(store, shard, claimed.refs) : claimed.refs;
  const [published] = await Promise.all([
    publishRefs(context, shard, refs, claimed.isRefill),
    tidy(context, shard, claimed),
  ]);
  const hadWork = claimed.refs.length > 0 || claimed.needsRequeue || claimed.needsTrim;
  return published === "idle" && hadWork ? "worked" : published;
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

async function publishRefs(
  { store, publish }: VisitContext,
  shard: Shard,
  refs: Ref[],
  canWait: boolean,
): Promise<Visited> {
  if (refs.length === 0) return "idle";
  try {
    await publish({ shard, refs, canWait });
    return "worked";
  } catch {
    // The ready queue reports its own outage.
    await releaseClaims(store, shard);
    return "unpublished";
  }
}

async function tidy(
  { store, deadLetterTopic, counters, log }: VisitContext,
  shard: Shard,
  claimed: Claim,
): Promise<void> {
  if (claimed.needsRequeue) {
    const interrupted = await requeue(store, shard, deadLetterTopic);
    counters.interruptions.inc(interrupted);
    if (interrupted > 0) log.info({ ...shard, interrupted }, "requeued attempts whose worker went silent");
  }
  if (claimed.needsTrim) await trim(store, shard);
}

/** After an outage or a jump of the clock, every lease looks lapsed. Workers get one lease's time to report first. */
function requeueFromMs({ redis, keys, clock }: Store, shard: Shard): number | undefined {
  const waitMs =
    Math.max(redis.steadySinceMs(keys.ofShard(shard, "heads")), clock.jumpedAtMs) + LEASE_MS - performance.now();
  return waitMs > 0 ? Math.ceil(clock.nowMs() + waitMs) : undefined;
}
