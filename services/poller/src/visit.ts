import type { Shard } from "@belfry/shared/model";
import { isLeftovers, isSchedules, parentOf } from "@belfry/shared/model";
import type { Log } from "@belfry/shared/platform";
import type { PublishRefs } from "@belfry/shared/ready";
import type { Store } from "@belfry/shared/store";
import { claim, LEASE_MS, releaseClaims, requeue, sweep, trim } from "@belfry/shared/store";
import { fireSchedules } from "./fire-schedules.ts";
import type { PollerCounters } from "./metrics.ts";

export interface VisitContext {
  store: Store;
  publish: PublishRefs;
  deadLetterTopic: boolean;
  counters: PollerCounters;
  log: Log;
}

export type Visited = "worked" | "idle" | "unpublished";

/** One bounded turn of everything that a shard needs. */
export async function visit(context: VisitContext, shard: Shard, lapse: boolean): Promise<Visited> {
  const { store, publish, deadLetterTopic, counters, log } = context;
  if (isSchedules(shard.queue))
    return (await fireSchedules(context, { ...shard, queue: parentOf(shard.queue) })) ? "worked" : "idle";
  if (isLeftovers(shard.queue)) {
    await sweep(store, shard);
    return "idle";
  }

  const { refs, isRefill, needsRequeue, needsTrim } = await claim(store, shard, {
    lapse,
    requeueFromMs: requeueFromMs(store, shard),
  });
  // The ready queue reports its own outage.
  const published =
    refs.length === 0 ||
    publish({ shard, refs, canWait: isRefill }).then(
      () => true,
      () => false,
    );
  if (needsRequeue) {
    const interrupted = await requeue(store, shard, deadLetterTopic);
    counters.interruptions.inc(interrupted);
    if (interrupted > 0) log.info({ ...shard, interrupted }, "requeued attempts whose worker went silent");
  }
  if (needsTrim) await trim(store, shard);
  if (await published) return refs.length > 0 || needsRequeue || needsTrim ? "worked" : "idle";
  await releaseClaims(store, shard);
  return "unpublished";
}

/** After an outage or a jump of the clock, every lease looks lapsed. Workers get one lease's time to report first. */
function requeueFromMs({ redis, keys, clock }: Store, shard: Shard): number | undefined {
  const waitMs =
    Math.max(redis.steadySinceMs(keys.ofShard(shard, "heads")), clock.jumpedAtMs) + LEASE_MS - performance.now();
  return waitMs > 0 ? Math.ceil(clock.nowMs() + waitMs) : undefined;
}
