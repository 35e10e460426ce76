import {
  durationMs,
  groupOf,
  isSideQueue,
  MINUTE_MS,
  parentOf,
  type Queue,
  type Ref,
  type Shard,
  type ShardRefs,
  scheduleIdOf,
  shardKey,
  type Task,
} from "@belfry/shared/model";
import { coalesce, type Log, messageOf, randomText, StoreUnavailable, sleep } from "@belfry/shared/platform";
import {
  CLAIM_AHEAD_MS,
  type Finished,
  type ForGroup,
  finish,
  leastStoreMs,
  openEndpoint,
  paceOf,
  QueueCache,
  type QueueHold,
  type Reading,
  type Result,
  readLine,
  SCRIPT_BYTES,
  SCRIPT_TASKS,
  type StartFacts,
  type Store,
  start,
  surelyAtMs,
  TOKEN_LENGTH,
  takeBackStarts,
  tokenFor,
} from "@belfry/shared/store";
import { LRUCache } from "lru-cache";
import type { StartedTask } from "../delivery/deliverer.ts";
import { goesToEndpoint } from "../delivery/plan.ts";
import type { Batch } from "../flow/queue-lanes.ts";
import { HeldRequests } from "./held-requests.ts";
import type { Journal } from "./journal.ts";
import type { Leases, OwnLease } from "./leases.ts";
import type { RescueCount } from "./rescue-count.ts";

/** A success that is never recorded is delivered again, so this outlasts any restart of Redis. */
const FINISH_FOR_MS = 60 * 60_000;
/** With fewer attempts than this, a longer wait would gather no more results. */
const BUSY_ATTEMPTS = 3;
const RESULTS_WAIT_MS = 20;
const GROUPS_WAIT_MS = 5;
/** Short, since a start holds slots that tasks of other nodes could use. */
const START_FOR_MS = 1000;
const MOST_TAKE_BACKS = 256;

export interface AttemptsOptions {
  store: Store;
  leases: Leases;
  journal: Journal;
  rescued: RescueCount;
  deadLetterTopic: boolean;
  /** How many results may wait for others. */
  mostWaitingResults: number;
  log: Log;
}

export interface OwnAttempt extends StartedTask {
  lease: OwnLease;
  reading: Reading;
}

/** What came of a batch. The refs that are in none of these were stale. */
export interface Begun {
  batch: Batch;
  attempts: OwnAttempt[];
  /** To be tried later: those that are not due yet by the store's clock, and the next tasks of groups. */
  later: ShardRefs[];
  /** The queue is limited, and the batch had no permits, or outdated ones. */
  needsPermits: boolean;
  /** The host has parked tasks left in the shard, as far as is known. */
  hasLine: boolean;
  /** How long the store took to answer, if it looked at the batch. */
  tookMs?: number;
}

/** What the end of a grouped task has let go. */
export interface NextInGroup {
  refs: Ref[];
  /** Started in the same slot. */
  attempt?: OwnAttempt;
}

type Recorded = Finished & { facts: StartFacts; nextToken: string; refs: Ref[] };
/** With what the script may copy into notices, if the result ends its task, and how long it may wait for other results. */
type SizedResult = Result & { noticeBytes: number; mayWaitMs: number };

/** Starts and finishes attempts in the store, through its outages. Neither throws: a claim or lease lapses instead. */
export class Attempts {
  readonly #options: AttemptsOptions;
  readonly #queues: QueueCache;
  readonly #held = new HeldRequests();
  readonly #warnedOf = new LRUCache<string, true>({ max: 1000, ttl: MINUTE_MS });
  #takeBacks = 0;
  readonly #finish: (shard: Shard, result: SizedResult) => Promise<Recorded>;

  constructor(options: AttemptsOptions) {
    this.#options = options;
    this.#queues = new QueueCache(options.store);
    this.#finish = coalesce({
      keyOf: shardKey,
      maxItems: SCRIPT_TASKS,
      bytes: { max: SCRIPT_BYTES, of: ({ noticeBytes }: SizedResult) => noticeBytes },
      linger: { msOf: ({ mayWaitMs }) => mayWaitMs, untilItems: options.mostWaitingResults },
      run: (shard: Shard, results: SizedResult[]) => this.#record(shard, results),
    });
  }

  /** Batches of one shard, or one that spans several. Answers what came of each. */
  async start(batches: Batch[]): Promise<Begun[]> {
    const batch = batches[0] as Batch;
    if (!batch.others) return this.#startInShard(batches);
    const starting = [batch, ...batch.others].map((part) => this.#startInShard([{ ...batch, ...part }]));
    const parts = (await Promise.all(starting)).flat();
    const [attempts, later] = [parts.flatMap((part) => part.attempts), parts.flatMap((part) => part.later)];
    return [{ ...(parts[0] as Begun), batch, attempts, later, needsPermits: parts.some((part) => part.needsPermits) }];
  }

  async #startInShard(batches: Batch[]): Promise<Begun[]> {
    const { store } = this.#options;
    const { shard } = batches[0] as Batch;
    // The same token and refs for each try, so that a start whose reply was lost is answered again.
    const token = randomText(TOKEN_LENGTH);
    let refs: Ref[][] | undefined;
    let tries = 0;
    const outcome = await this.#persist(START_FOR_MS, async () => {
      refs ??= await Promise.all(
        batches.map((one) => (one.refs.length > 0 ? one.refs : readLine(store, shard, one, one.tasks))),
      );
      tries++;
      return this.#tryToStart(batches, refs, token);
    }).catch((error) => (this.#report(error, shard) ? "outage" : "fault"));
    if (typeof outcome === "object") return outcome;

    // Not awaited, so that one node of a cluster that is away holds no slots.
    if (refs && (outcome === "fault" || outcome === "outage" || tries > 1))
      void this.#takeBack(shard, refs.flat(), token);
    const needsPermits = outcome === "needs-permits";
    return batches.map((batch) => {
      const hasLine = batch.refs.length === 0 && (needsPermits || outcome === "outage");
      return { batch, attempts: [], later: [], needsPermits, hasLine };
    });
  }

  /**
   * Holds an attempt that was started ahead, until it is surely due. False for one that is far from that: the store's
   * clock has gone back since it began, as a start that is answered again can show.
   */
  whenDue(attempt: OwnAttempt): boolean | Promise<true> {
    const { reading, task } = attempt;
    const dueAtMs = surelyAtMs(reading, task.dueAtMs);
    const waitMs = dueAtMs - performance.now();
    if (waitMs <= 0 || waitMs > CLAIM_AHEAD_MS) return waitMs <= 0;
    return this.#held.until(dueAtMs).then(() => {
      attempt.startedAtMs = Math.max(task.dueAtMs, Math.floor(leastStoreMs(reading, performance.now())));
      return true;
    });
  }

  /** With no `ended`, the attempt is given back, and runs again under the same number. */
  async finish(attempt: OwnAttempt, ended: Result["ended"], forGroup?: ForGroup): Promise<NextInGroup | undefined> {
    const { shard, id, token } = attempt.lease;
    try {
      const { task, queue: ofTask } = attempt;
      const isSilent = ended?.verdict.kind === "succeeded" && !(task.spec.onSuccess ?? ofTask?.settings.onSuccess);
      const noticeBytes = (isSilent ? 0 : task.payload.length) + (ended?.response?.length ?? 0);
      const mayWaitMs = this.#mayWaitMs(task, isSilent);
      const result = { id, token, ended, noticeBytes, mayWaitMs, ...forGroup };
      const { outcome, successor, facts, nextToken, refs } = await this.#finish(shard, result);
      if (outcome === "recorded") this.#options.journal.note(attempt, ended);
      if (!successor) return refs.length > 0 ? { refs } : undefined;
      const queue = await this.#queueOf(shard, facts).catch((error) => {
        void this.#takeBack(shard, [successor], nextToken);
        throw error;
      });
      return { refs, attempt: this.#hold(shard, successor, nextToken, facts, queue) };
    } catch (error) {
      this.#report(error, shard);
      return undefined;
    } finally {
      this.#options.leases.drop(attempt.lease);
    }
  }

  /**
   * Results that wait for others share a script and an fsync. Little waits for a silent success, but for a schedule's next
   * run and a test clock. A task with `after` does. A group may, and surely does if this task had to wait for its turn.
   */
  #mayWaitMs({ id, letGoAtMs, watches }: Task, isSilent: boolean): number {
    if (watches) return 0;
    const { store, leases } = this.#options;
    const isBusy = leases.size >= BUSY_ATTEMPTS;
    if (groupOf(id) !== undefined) return isBusy && letGoAtMs === undefined ? GROUPS_WAIT_MS : 0;
    const isAwaited = !isSilent || store.clock.isTest || scheduleIdOf(id) !== undefined;
    return isBusy && !isAwaited ? paceOf(store).successWaitMs : RESULTS_WAIT_MS;
  }

  /** The refs that come of all the results go with the first. */
  async #record(shard: Shard, results: SizedResult[]): Promise<Recorded[]> {
    const { store, deadLetterTopic, leases } = this.#options;
    const nextToken = randomText(TOKEN_LENGTH);
    const options = { deadLetterTopic, nextToken, leaseMs: leases.lengthMs };
    const { facts, finished } = await this.#persist(FINISH_FOR_MS, () => finish(store, shard, results, options));
    return finished.map(({ outcome, successor }, index) => {
      return { outcome, successor, facts, nextToken, refs: index === 0 ? facts.nextRefs : [] };
    });
  }

  /** A start whose answer was lost may have happened. Given back, it does not count as an interruption. */
  async #takeBack(shard: Shard, tasks: { id: string }[], token: string): Promise<void> {
    if (this.#takeBacks === MOST_TAKE_BACKS) return;
    this.#takeBacks++;
    const unsure = tasks.map(({ id }) => ({ id, token }));
    await this.#persist(FINISH_FOR_MS, () => takeBackStarts(this.#options.store, shard, unsure)).catch(() => undefined);
    this.#takeBacks--;
  }

  async #tryToStart(batches: Batch[], refs: Ref[][], token: string): Promise<Begun[] | QueueHold> {
    const { store, leases, rescued } = this.#options;
    const { shard, permits } = batches[0] as Batch;
    const started = await start(store, shard, refs.flat(), token, {
      permit: permits?.permit,
      leaseMs: leases.lengthMs,
      aheadMs: permits?.arePlenty === false ? 0 : paceOf(store).aheadMs,
      lines: batches,
    });
    if (typeof started === "string") return started;

    const { facts } = started;
    const tookMs = performance.now() - facts.sentAtMs;
    const queue = await this.#queueOf(shard, facts);
    let next = 0;
    return batches.map((batch, index) => {
      const hasLine = started.hasLine[index] ?? false;
      const later = index === 0 ? facts.nextRefs : [];
      const begun: Begun = {
        batch,
        attempts: [],
        later: [{ shard, refs: later }],
        needsPermits: false,
        hasLine,
        tookMs,
      };
      for (const ref of refs[index] ?? []) {
        const outcome = started.starts[next++];
        if (outcome?.kind === "started") {
          begun.attempts.push(this.#hold(shard, outcome.task, token, facts, queue));
          for (const rider of outcome.riders ?? []) begun.attempts.push(this.#hold(shard, rider, token, facts, queue));
          if (ref.isRescued) rescued.add();
        } else if (outcome?.kind === "early" && outcome.waitMs <= CLAIM_AHEAD_MS) {
          // With a longer wait, the task is back in `due`. With none, it only did not fit in the reply, and keeps its place in the order.
          const dueAtMs = outcome.waitMs === 0 ? ref.dueAtMs : store.clock.nowMs() + outcome.waitMs;
          later.push({ ...ref, dueAtMs, waitsUntilDue: outcome.waitMs > 0 });
        }
      }
      return begun;
    });
  }

  async #queueOf(shard: Shard, { queueVersion }: StartFacts): Promise<Queue | undefined> {
    const name = parentOf(shard.queue);
    const queue = this.#queues.peek(name, queueVersion) ?? (await this.#queues.refresh(name));
    if (!queue && !isSideQueue(shard.queue)) this.#warnOfMissing(name);
    return queue;
  }

  #hold(shard: Shard, task: Task, token: string, facts: StartFacts, known: Queue | undefined): OwnAttempt {
    const group = facts.endpoints && groupOf(task.id);
    const sealed = group && facts.endpoints?.get(group);
    const endpoint = sealed ? openEndpoint(known, group, sealed) : undefined;
    // A queue that cannot open it only has the name of the task's own, whose tasks must not go to its target.
    const queue = sealed && !endpoint ? undefined : known;
    const lease = this.#options.leases.hold(shard, task.id, token, facts.sentAtMs);
    const startedAtMs = Math.max(facts.nowMs, task.dueAtMs);
    const openFor =
      queue?.settings.lease && !task.spec.notice && !goesToEndpoint(task, endpoint) && queue.settings.lease;
    const holding = openFor && { queue: shard.queue, id: task.id, token, startedAtMs, leaseMs: durationMs(openFor) };
    const opening = holding ? { token: tokenFor(this.#options.store, holding), leaseMs: holding.leaseMs } : undefined;
    return {
      task,
      queueName: parentOf(shard.queue),
      queue,
      endpoint,
      startedAtMs,
      opening,
      lease,
      reading: facts.reading,
    };
  }

  /** Repeats a call through an outage of the store, for up to `forMs`. */
  async #persist<Reply>(forMs: number, call: () => Promise<Reply>): Promise<Reply> {
    const giveUpAtMs = performance.now() + forMs;
    for (;;) {
      try {
        return await call();
      } catch (error) {
        const mayPass = error instanceof StoreUnavailable && !this.#options.leases.areWithdrawn;
        if (!mayPass || performance.now() > giveUpAtMs) throw error;
        await sleep(100);
      }
    }
  }

  /** Answers whether it was an outage, which the connection reports. */
  #report(error: unknown, shard: Shard): boolean {
    if (error instanceof StoreUnavailable) return true;
    this.#options.log.error(shard, `an attempt broke down: ${messageOf(error)}`);
    return false;
  }

  #warnOfMissing(queue: string): void {
    if (this.#warnedOf.has(queue)) return;
    this.#warnedOf.set(queue, true);
    this.#options.log.warn(
      { queue },
      "a task's queue does not exist, so its attempts fail: the queue was just deleted, or Redis has lost it",
    );
  }
}
