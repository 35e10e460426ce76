import { isSideQueue, MINUTE_MS, parentOf, type Ref, type Shard, shardKey } from "@belfry/shared/model";
import { coalesce, type Log, messageOf, randomText, StoreUnavailable, sleep } from "@belfry/shared/platform";
import type { Refused } from "@belfry/shared/store";
import {
  finish,
  LEASE_MS,
  QueueCache,
  type Result,
  SCRIPT_BYTES,
  SCRIPT_TASKS,
  type Store,
  start,
  TOKEN_LENGTH,
} from "@belfry/shared/store";
import { LRUCache } from "lru-cache";
import type { StartedTask } from "../delivery/deliverer.ts";
import type { Batch } from "../flow/queue-lanes.ts";
import type { Journal } from "./journal.ts";
import type { HeldLease, Leases } from "./leases.ts";

/** A success that is never recorded is delivered again, so this outlasts any restart of Redis. */
const FINISH_FOR_MS = 60 * 60_000;

export interface AttemptsOptions {
  store: Store;
  leases: Leases;
  journal: Journal;
  deadLetterTopic: boolean;
  log: Log;
}

export interface OpenAttempt extends StartedTask {
  lease: HeldLease;
}

/** What came of a batch. The refs that are in none of these were stale. */
export interface Begun {
  attempts: OpenAttempt[];
  /** Not due yet, by the store's clock. */
  early: Ref[];
  /** The queue is limited, and the batch had no permits, or outdated ones. */
  needsPermits: boolean;
  /** The host has parked tasks left in the shard, as far as is known. */
  hasLine: boolean;
  /** How long the store took to answer, if it looked at the batch. */
  tookMs?: number;
}

type SizedResult = Result & { payloadBytes: number };

/** Starts and finishes attempts in the store, through its outages. Neither throws: a claim or lease lapses instead. */
export class Attempts {
  readonly #options: AttemptsOptions;
  readonly #queues: QueueCache;
  readonly #warnedOf = new LRUCache<string, true>({ max: 1000, ttl: MINUTE_MS });
  readonly #finish: (shard: Shard, result: SizedResult) => Promise<unknown>;

  constructor(options: AttemptsOptions) {
    this.#options = options;
    this.#queues = new QueueCache(options.store);
    this.#finish = coalesce({
      keyOf: shardKey,
      maxItems: SCRIPT_TASKS,
      // A failure may end its task, whose payload the script then copies into notices.
      bytes: {
        max: SCRIPT_BYTES,
        of: ({ ended, payloadBytes }: SizedResult) => (ended?.verdict.kind === "succeeded" ? 0 : payloadBytes),
      },
      // A result makes nobody late, so a steady trickle of them can share a system call and an fsync.
      linger: { ms: 20, untilItems: 1024 },
      run: (shard: Shard, results: SizedResult[]) =>
        this.#persist(FINISH_FOR_MS, () => finish(options.store, shard, results, options.deadLetterTopic)),
    });
  }

  async start(batch: Batch): Promise<Begun> {
    // The same token for each try, so that a start whose reply was lost is answered again.
    const token = randomText(TOKEN_LENGTH);
    let tries = 0;
    const begun = await this.#persist(LEASE_MS / 2, () => {
      tries++;
      return this.#tryToStart(batch, token);
    }).catch((error) => (this.#report(error, batch.shard) ? "outage" : "fault"));
    if (typeof begun === "object") return begun;

    if ((begun === "fault" || begun === "outage" || tries > 1) && batch.refs.length > 0) {
      // A start whose answer was lost may have happened. Given back, it does not count as an interruption.
      const results = batch.refs.map(({ id }) => ({ id, token }));
      await finish(this.#options.store, batch.shard, results, false).catch(() => undefined);
    }
    const hasLine = batch.refs.length === 0 && (begun === "needs-permits" || begun === "outage");
    return { attempts: [], early: [], needsPermits: begun === "needs-permits", hasLine };
  }

  /** With no `ended`, the attempt is given back, and runs again under the same number. */
  async finish(attempt: OpenAttempt, ended: Result["ended"]): Promise<void> {
    const { shard, id, token } = attempt.lease;
    try {
      const recorded = await this.#finish(shard, { id, token, ended, payloadBytes: attempt.task.payload.length });
      if (recorded === "recorded") this.#options.journal.note(attempt, ended);
    } catch (error) {
      this.#report(error, shard);
    } finally {
      this.#options.leases.drop(attempt.lease);
    }
  }

  async #tryToStart({ shard, host, refs, slots, permitVersion }: Batch, token: string): Promise<Begun | Refused> {
    const { store, leases } = this.#options;
    const sentAtMs = performance.now();
    const started = await start(store, shard, refs, token, {
      permitVersion,
      host,
      fromLine: refs.length === 0 ? slots : undefined,
    });
    if (typeof started === "string") return started;

    const begun: Begun = {
      attempts: [],
      early: [],
      needsPermits: false,
      hasLine: started.hasLine,
      tookMs: performance.now() - sentAtMs,
    };
    const queueName = parentOf(shard.queue);
    const queue = this.#queues.peek(queueName, started.queueVersion) ?? (await this.#queues.refresh(queueName));
    if (!queue && !isSideQueue(shard.queue)) this.#warnOfMissing(queueName);
    for (const [index, outcome] of started.starts.entries()) {
      const ref = refs[index];
      if (outcome.kind === "early" && ref) {
        // With no wait, it only did not fit in the reply, and keeps its place in the order.
        begun.early.push(outcome.waitMs === 0 ? ref : { ...ref, dueAtMs: store.clock.nowMs() + outcome.waitMs });
      } else if (outcome.kind === "started") {
        const lease = leases.hold(shard, outcome.task.id, token, sentAtMs);
        begun.attempts.push({ task: outcome.task, queueName, queue, startedAtMs: started.nowMs, lease });
      }
    }
    return begun;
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
