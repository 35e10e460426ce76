import { groupOf, shardKey } from "@belfry/shared/model";
import { type Log, messageOf, sleep } from "@belfry/shared/platform";
import type { RefSource } from "@belfry/shared/ready";
import { AttemptCounts, Membership, releaseClaims, type Store } from "@belfry/shared/store";
import { Attempts, type NextInGroup, type OwnAttempt } from "./attempt/attempts.ts";
import { Journal } from "./attempt/journal.ts";
import { Leases } from "./attempt/leases.ts";
import { RescueCount } from "./attempt/rescue-count.ts";
import { Deliverer, type DelivererOptions } from "./delivery/deliverer.ts";
import { Flow } from "./flow/flow.ts";
import type { Batch } from "./flow/queue-lanes.ts";
import { Intake } from "./intake/intake.ts";
import { rescueStalls } from "./intake/rescue.ts";

export { warmUp } from "./delivery/warm-up.ts";

export interface WorkerOptions extends DelivererOptions {
  store: Store;
  source: RefSource;
  /** Attempts at once. */
  concurrency: number;
  /** How long a stop waits for attempts in progress. */
  drainMs: number;
  /** How long an attempt stays this worker's without a sign of life. */
  leaseMs: number;
  /** Otherwise its poller is in this process, and nothing can fail between them. */
  isInCluster: boolean;
  log: Log;
}

const MAX_WAITING_RESULTS = 1024;

/**
 * Delivers tasks until `signal` aborts, then stops without repeating any that can finish in time.
 *
 *   intake: until it is nearly due → flow: until it has a slot → attempt: start, and hold → delivery → attempt: finish
 *
 * No stage calls an earlier one. What an earlier one must learn, this file passes back.
 */
export async function runWorker(options: WorkerOptions, signal: AbortSignal): Promise<void> {
  const { store, source, concurrency, leaseMs, isInCluster, log } = options;
  const stopped = new AbortController();
  const membership = new Membership(store, "worker");
  const counts = new AttemptCounts(store);
  const leases = new Leases(store, log, leaseMs);
  const journal = new Journal(log, counts, leases);
  const rescued = new RescueCount();
  const flow = new Flow({ store, holder: membership.id, slots: concurrency, leaseMs, log }, stopped.signal);
  const intake = new Intake(store, flow);
  const mostWaitingResults = Math.min(concurrency, MAX_WAITING_RESULTS);
  const attempts = new Attempts({
    store,
    leases,
    journal,
    rescued,
    deadLetterTopic: options.producer !== undefined,
    mostWaitingResults,
    log,
  });
  const deliverer = new Deliverer(options, store.clock);

  async function start(batches: Batch[]): Promise<void> {
    for (const { batch, attempts: begun, later, needsPermits, hasLine, tookMs } of await attempts.start(batches)) {
      for (const attempt of begun) flow.weigh(batch, attempt.task, deliver(batch, attempt));
      flow.noteStart(batch, { begun: begun.length, needsPermits, hasLine });
      if (tookMs !== undefined) intake.noteStart(tookMs);
      intake.accept({ shard: batch.shard, refs: later });
    }
  }

  async function deliver(batch: Batch, attempt: OwnAttempt): Promise<void> {
    const isGrouped = groupOf(attempt.task.id) !== undefined;
    let sentAtMs: number | undefined;
    if (isGrouped || batch.permits) {
      attempt.lease.onSend = () => {
        sentAtMs = Math.floor(store.clock.nowMs());
        flow.noteSend(batch);
      };
    }
    let finishing: Promise<NextInGroup | undefined> | undefined;
    let keepsSlot = false;
    try {
      const due = attempts.whenDue(attempt);
      const maySend = (due === true || (await due)) && !leases.areWithdrawn;
      const ended = maySend ? await deliverer.deliver(attempt, attempt.lease) : undefined;
      if (ended) flow.noteEnd(batch, ended);
      const forGroup = isGrouped ? { sentAtMs, ...flow.offerToGroup(batch) } : undefined;
      // A concurrency's permit is kept until the store counts the attempt as open.
      keepsSlot = forGroup?.slotFor !== undefined || ended?.verdict.kind === "open";
      finishing = attempts.finish(attempt, ended, forGroup);
    } catch (error) {
      // Its lease lapses, and the task comes round again.
      leases.drop(attempt.lease);
      log.error(batch.shard, `an attempt broke down: ${messageOf(error)}`);
    }
    // Results wait outside the slots only so far, or a store that takes starts and no results would pile them up.
    keepsSlot ||= leases.size > concurrency + mostWaitingResults;
    if (!keepsSlot) flow.free(batch, 1);
    const next = await finishing;
    if (next) intake.accept({ shard: batch.shard, refs: next.refs });
    if (next?.attempt) flow.weigh(batch, next.attempt.task, deliver(batch, next.attempt));
    else if (keepsSlot) flow.free(batch, 1);
  }

  async function startBatches(): Promise<void> {
    for await (const batches of flow.batches(signal)) void start(batches);
    // Leaving the ready queue takes a moment, which the waiting refs need not wait for.
    await giveBackRefs();
  }

  async function rescue(): Promise<void> {
    membership.announce({ rescues: true, rescuedLastMinute: 0 });
    await rescueStalls({ store, worker: membership.id, flow, intake, log }, signal);
    membership.announce({ rescues: false });
  }

  async function giveBackRefs(): Promise<void> {
    const shards = new Map([...intake.drain(), ...flow.close()].map((shard) => [shardKey(shard), shard]));
    await Promise.allSettled([...shards.values()].map((shard) => releaseClaims(store, shard)));
  }

  async function idleWithin(ms: number): Promise<void> {
    const untilMs = performance.now() + ms;
    while ((!flow.isIdle || leases.size > 0) && performance.now() < untilMs) await sleep(10);
  }

  const background = [
    leases.keep(stopped.signal),
    membership.report(stopped.signal),
    counts.flush(stopped.signal),
    rescued.report(membership, log, stopped.signal),
    flow.run(),
  ];
  await Promise.all([source.consume((refs) => intake.accept(refs), signal), isInCluster && rescue(), startBatches()]);

  await giveBackRefs();
  await idleWithin(options.drainMs);
  if (flow.busySlots > 0)
    log.warn(`giving back ${flow.busySlots} attempts that did not finish in time; they will repeat`);
  leases.withdrawAll();
  await idleWithin(3000);
  stopped.abort();
  await Promise.all([...background, giveBackRefs(), deliverer.close()]);
}
