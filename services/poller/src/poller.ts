import { gauge, messageOf, StoreUnavailable, sleep } from "@belfry/shared/platform";
import { finishCopies, Membership, watchVisits } from "@belfry/shared/store";
import { EarlyTrim } from "./early-trim.ts";
import { Fitness } from "./fitness.ts";
import { HeldSchedules } from "./held-schedules.ts";
import { pollerCounters } from "./metrics.ts";
import type { Assignment, Ownership } from "./ownership/ownership.ts";
import { PartitionLoop } from "./partition-loop.ts";
import type { VisitContext } from "./visit.ts";

export interface PollerOptions extends Omit<VisitContext, "counters" | "heldSchedules"> {
  ownership: Ownership;
  /** Rejects while the ready queue cannot be reached. */
  reachReadyQueue(): Promise<unknown>;
}

/** Moves due tasks from the store to the ready queue until `signal` aborts. */
export async function runPoller(options: PollerOptions, signal: AbortSignal): Promise<void> {
  const { store, ownership, log } = options;
  const membership = new Membership(store, "poller");
  const fitness = new Fitness(store, options.reachReadyQueue);
  const counters = pollerCounters();
  const context: VisitContext = {
    ...options,
    counters,
    heldSchedules: new HeldSchedules(log),
    publish: (batch) => fitness.watch(options.publish(batch)),
  };
  const loops = new Map<number, { loop: PartitionLoop; stop: AbortController }>();
  const running = new Set<Promise<void>>();
  let ownedBefore: number[] = [];
  gauge("belfry_partitions_owned", "Partitions that this poller holds the lease of.", () => ownedBefore.length);

  function assign({ owned, polled }: Assignment): void {
    for (const [partition, { stop }] of loops) {
      if (polled.includes(partition)) continue;
      stop.abort();
      loops.delete(partition);
    }
    for (const partition of polled.filter((id) => !loops.has(id))) {
      const entry = { loop: new PartitionLoop(context, partition), stop: new AbortController() };
      loops.set(partition, entry);
      const done: Promise<void> = entry.loop.run(entry.stop.signal).finally(() => running.delete(done));
      running.add(done);
    }
    if (owned.join() === ownedBefore.join()) return;
    ownedBefore = owned;
    membership.owns(owned);
    log.debug({ poller: membership.id }, `owns ${owned.length} partitions`);
  }

  /** Repeats `step`, which answers how long to rest. */
  async function upkeep(step: () => Promise<number>): Promise<void> {
    while (!signal.aborted) {
      const restMs = await step().catch((error) => {
        if (!(error instanceof StoreUnavailable)) log.error(`upkeep failed: ${messageOf(error)}`);
        return 500;
      });
      await sleep(restMs, signal);
    }
  }

  // While Kafka is away no poller is fit, and Redis still needs its upkeep.
  const partitionsToKeepUp = (): number[] => (fitness.isFit() ? [...loops.keys()] : store.keys.partitions);
  const earlyTrim = new EarlyTrim(store, log, (erased) => counters.trimmedEarly.inc(erased));
  await Promise.all([
    ownership({ id: membership.id, isFit: () => fitness.isFit(), format: () => store.format, assign }, signal).finally(
      () => assign({ owned: [], polled: [] }),
    ),
    watchVisits(store, (partition, visit) => loops.get(partition)?.loop.hear(visit), signal),
    membership.report(signal),
    upkeep(() => fitness.probe().then(() => 500)),
    upkeep(async () => ((await earlyTrim.step(partitionsToKeepUp())) ? 20 : 1000)),
    upkeep(async () => {
      // Copies belong to no partition, so whoever polls the first one sees to them.
      if (partitionsToKeepUp().includes(0)) await finishCopies(store);
      return 500;
    }),
  ]);
  await Promise.all(running);
}
