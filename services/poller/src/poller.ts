import { gauge, messageOf, StoreUnavailable, sleep } from "@belfry/shared/platform";
import type { PublishRefs } from "@belfry/shared/ready";
import { finishCopies, Membership, putRight, watchTimers } from "@belfry/shared/store";
import { EarlyTrim } from "./early-trim.ts";
import { Fitness } from "./fitness.ts";
import { HeldSchedules } from "./held-schedules.ts";
import { pollerCounters } from "./metrics.ts";
import type { Assignment, Ownership } from "./ownership/ownership.ts";
import { PartitionLoop } from "./partition-loop.ts";
import { Publisher } from "./publisher.ts";
import { Reach } from "./reach.ts";
import type { VisitContext } from "./visit.ts";

export interface PollerOptions extends Omit<VisitContext, "counters" | "publisher" | "heldSchedules"> {
  publish: PublishRefs;
  ownership: Ownership;
  /** Rejects while the ready queue cannot be reached. */
  reachReadyQueue(): Promise<unknown>;
  /** Whether a broker answers now. An idle producer would not notice. */
  askKafka?(): Promise<boolean>;
}

/** Moves due tasks from the store to the ready queue until `signal` aborts. */
export async function runPoller(options: PollerOptions, signal: AbortSignal): Promise<void> {
  const { store, ownership, askKafka, log } = options;
  const membership = new Membership(store, "poller");
  const reach = new Reach(membership);
  const fitness = new Fitness(store, options.reachReadyQueue);
  const counters = pollerCounters();
  const publisher = new Publisher(store, (batch) => fitness.watch(options.publish(batch)));
  const context: VisitContext = { ...options, counters, publisher, heldSchedules: new HeldSchedules(log) };
  const loops = store.keys.partitions.map((partition) => new PartitionLoop(context, partition));
  let ownedBefore: number[] = [];
  let mine: number[] = [];
  gauge("belfry_partitions_owned", "Partitions that this poller holds the lease of.", () => ownedBefore.length);

  function assign({ owned, polled }: Assignment): void {
    mine = polled;
    for (const [partition, loop] of loops.entries()) loop.assign(polled.includes(partition));
    if (owned.join() === ownedBefore.join()) return;
    ownedBefore = owned;
    membership.announce({ partitions: owned });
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
  const partitionsToKeepUp = (): number[] => (fitness.isFit() ? mine : store.keys.partitions);
  const earlyTrim = new EarlyTrim(store, log, (erased) => counters.trimmedEarly.inc(erased));
  await Promise.all([
    ownership(
      { id: membership.id, isFit: () => fitness.isFit(), assign, noteTurn: (isUp) => reach.note("etcd", isUp) },
      signal,
    ).finally(() => assign({ owned: [], polled: [] })),
    watchTimers(store, "timers", (partition, timer) => loops[partition]?.hear(timer), signal),
    // Each has a signal of its own, since one with many listeners is slow to add another.
    ...loops.map((loop) => loop.run(AbortSignal.any([signal]))),
    membership.report(signal),
    upkeep(() => fitness.probe().then(() => 500)),
    askKafka &&
      upkeep(() =>
        askKafka()
          .then((hasAnswered) => reach.note("Kafka", hasAnswered))
          .then(() => 2000),
      ),
    upkeep(async () => ((await earlyTrim.step(partitionsToKeepUp())) ? 20 : 1000)),
    upkeep(() => putRight(store, log, partitionsToKeepUp()).then(() => 1000)),
    upkeep(async () => {
      // Copies belong to no partition, so whoever polls the first one sees to them.
      if (partitionsToKeepUp().includes(0)) await finishCopies(store);
      return 500;
    }),
  ]);
  await publisher.settled();
}
