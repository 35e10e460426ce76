import { groupOf, shardKey } from "@belfry/shared/model";
import { type Log, messageOf, sleep } from "@belfry/shared/platform";
import type { RefSource } from "@belfry/shared/ready";
import { AttemptCounts, Membership, type Result, releaseClaims, type Store } from "@belfry/shared/store";
import { Attempts, type Begun, type NextInGroup, type OwnAttempt } from "./attempt/attempts.ts";
import { Journal } from "./attempt/journal.ts";
import { jointControl, Leases } from "./attempt/leases.ts";
import { RescueCount } from "./attempt/rescue-count.ts";
import { requestsOf } from "./delivery/bundle.ts";
import { Deliverer, type DelivererOptions } from "./delivery/deliverer.ts";
import { Flow } from "./flow/flow.ts";
import type { Batch } from "./flow/queue-lanes.ts";
import { Intake } from "./intake/intake.ts";
import { rescueStalls } from "./intake/rescue.ts";

export { testSender } from "./delivery/test-delivery.ts";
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
    for (const begun of await attempts.start(batches)) {
      const { batch, later, needsPermits, hasLine, tookMs } = begun;
      const requests = requestsToSend(begun);
      for (const request of requests) flow.weigh(batch, request, deliver(batch, request));
      flow.noteStart(batch, { begun: requests.length, needsPermits, hasLine });
      if (tookMs !== undefined) intake.noteStart(tookMs);
      for (const refs of later) intake.accept(refs);
    }
  }

  /** Tasks that did not fit in their bundle make a further one, unless that would pass a limit or an order. Then they go back. */
  function requestsToSend({ batch, attempts: begun }: Begun): OwnAttempt[][] {
    let slots = batch.slots;
    return requestsOf(begun).filter((request) => {
      const { task, item } = request[0] as OwnAttempt;
      const maySend = !task.rides && (slots-- > 0 || (item !== undefined && !batch.permits));
      if (!maySend) for (const attempt of request) void attempts.finish(attempt, undefined);
      return maySend;
    });
  }

  /** Answers how each attempt ended. One that has no ending is given back. */
  async function send(request: OwnAttempt[], onSend?: () => void): Promise<Result["ended"][]> {
    const first = request[0] as OwnAttempt;
    const control = first.item ? jointControl(request.map(({ lease }) => lease)) : first.lease;
    control.onSend = onSend;
    for (const attempt of request) {
      const due = attempts.whenDue(attempt);
      if (!(due === true || (await due)) || leases.areWithdrawn) return [];
    }
    if (!first.item) return [await deliverer.deliver(first, control)];
    journal.noteBundle(request.length);
    return deliverer.deliverBundle(request, control);
  }

  async function deliver(batch: Batch, request: OwnAttempt[]): Promise<void> {
    const isGrouped = groupOf((request[0] as OwnAttempt).task.id) !== undefined;
    let sentAtMs: number | undefined;
    const onSend = (): void => {
      sentAtMs = Math.floor(store.clock.nowMs());
      flow.noteSend(batch);
    };
    let finishing: Promise<NextInGroup | undefined>[] = [];
    let keepsSlot = false;
    try {
      const endings = await send(request, isGrouped || batch.permits ? onSend : undefined);
      // A request is one to its host and to a breaker, and has succeeded if any of its tasks has.
      const ended = endings.find((one) => one?.verdict.kind === "succeeded") ?? endings[0];
      if (ended) flow.noteEnd(batch, ended);
      const forGroup = isGrouped ? { sentAtMs, ...flow.offerToGroup(batch) } : undefined;
      if (forGroup && request[0]?.item) forGroup.slotFor = undefined;
      // A concurrency's permit is kept until the store counts the attempt as open.
      keepsSlot = forGroup?.slotFor !== undefined || ended?.verdict.kind === "open";
      finishing = request.map((attempt, index) => attempts.finish(attempt, endings[index], forGroup));
    } catch (error) {
      // Their leases lapse, and the tasks come round again.
      for (const { lease } of request) leases.drop(lease);
      log.error(batch.shard, `an attempt broke down: ${messageOf(error)}`);
    }
    // Results wait outside the slots only so far, or a store that takes starts and no results would pile them up.
    keepsSlot ||= leases.size > concurrency + mostWaitingResults;
    if (!keepsSlot) flow.free(batch, 1);
    let successor: OwnAttempt | undefined;
    for (const finished of finishing) {
      const next = await finished;
      if (next) intake.accept({ shard: batch.shard, refs: next.refs });
      successor = next?.attempt;
    }
    if (successor) flow.weigh(batch, [successor], deliver(batch, [successor]));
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
