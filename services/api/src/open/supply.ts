import { DEFAULT_LEASE, durationMs, isLimited, type Queue, type Task } from "@belfry/shared/model";
import { chunks, groupBy, messageOf, randomText, StoreUnavailable } from "@belfry/shared/platform";
import {
  askForPermits,
  finish,
  type Grant,
  type Holding,
  type PermitRequest,
  readPullDue,
  readQueue,
  SCRIPT_TASKS,
  type TakeRequest,
  TOKEN_LENGTH,
  take,
} from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import { DueShards } from "./due-shards.ts";

/** About the most that one turn takes, and so that one reply holds. */
const TURN_BYTES = 8 * 1024 * 1024;
/** A shard's part of that may be less than one payload. So those with the oldest tasks may pass theirs. */
const OVERRUNNING_SHARDS = 4;
/** A thin backlog gives one task a round while it is taken in order. After these rounds, filling the reply comes first. */
const ROUNDS_IN_ORDER = 32;
const MAX_ROUNDS = 128;
const AFTER_FAULT_MS = 500;
/** For a change of settings to reach every partition. */
const COPYING_MS = 10;
const PAUSED_MS = 1000;

export interface Begun {
  task: Task;
  holding: Holding;
  timeoutMs?: number;
}

/** `name` is this api's, in the queue's limiter. */
export type SupplyContext = Pick<ApiContext, "store" | "log"> & { name: string };

/** Begins attempts in one pull queue: oldest first, and within its limits. It never throws. */
export class Supply {
  readonly shards: DueShards;
  readonly #context: SupplyContext;
  #queue: Queue;
  #grant: Grant | undefined;
  #askAtMs = 0;

  constructor(context: SupplyContext, queue: Queue) {
    this.#context = context;
    this.#queue = queue;
    this.shards = new DueShards(context.store.keys.partitions.length);
  }

  get queue(): Queue {
    return this.#queue;
  }

  /** How long until it is worth trying again, unless there is news. */
  get restMs(): number {
    return Math.max(this.shards.firstDueMs - this.#context.store.clock.nowMs(), this.#askAtMs - performance.now());
  }

  noteQueue(queue: Queue): void {
    if (queue.version > this.#queue.version || queue.createdAtMs !== this.#queue.createdAtMs) this.#queue = queue;
  }

  /** Where one partition is away, the others are simply tried. */
  async readDueTimes(): Promise<void> {
    const { store } = this.#context;
    const times = await readPullDue(store, this.#queue.name).catch(() => store.keys.partitions.map(() => 0));
    for (const [partition, atMs] of times.entries()) this.shards.hear(partition, atMs);
  }

  /** Up to `count` of the tasks that are due by `nowMs`. */
  async begin(count: number, leaseMs: number | undefined, nowMs: number): Promise<Begun[]> {
    this.#askAtMs = 0;
    if (this.shards.firstDueMs > nowMs) return [];
    if (!isLimited(this.#queue.settings)) return this.#collect(count, leaseMs, nowMs);

    const grant = await this.#tellLimiter({ want: count, oldestMs: this.shards.firstDueMs });
    if (!grant) {
      this.#askAtMs = performance.now() + AFTER_FAULT_MS;
      await this.#readQueue();
      return [];
    }
    this.#askAtMs = performance.now() + (grant.kind === "paused" ? PAUSED_MS : Math.max(grant.waitMs, 1));
    const begun = await this.#collect(grant.starts, leaseMs, nowMs, grant.version);
    const unspent = grant.isPaced ? grant.starts - begun.length : 0;
    // From here on the store counts the attempts, so the permits go back.
    if (unspent > 0 || (grant.isCounted && (grant.starts > 0 || grant.waitMs === 0)))
      await this.#tellLimiter({ unspent, probeUnspent: grant.isOpen && unspent > 0 });
    return begun;
  }

  /** No take waits here any more, so the limiter is to keep nothing for this api. */
  async leaveLimiter(): Promise<void> {
    if (this.#grant?.waitMs) await this.#tellLimiter({});
    this.#grant = undefined;
  }

  /** For attempts that nobody was given. If this fails, their leases lapse. */
  async giveBack(begun: Begun[]): Promise<void> {
    const { store } = this.#context;
    const byShard = groupBy(begun, ({ task }) => store.keys.shardOf(this.#queue.name, task.id).partition);
    await Promise.allSettled(
      [...byShard].flatMap(([partition, all]) =>
        chunks(all, SCRIPT_TASKS).map((some) =>
          finish(
            store,
            { queue: this.#queue.name, partition },
            some.map(({ holding }) => holding),
            { areReports: true },
          ),
        ),
      ),
    );
  }

  async #collect(count: number, askedMs: number | undefined, nowMs: number, permitVersion?: number): Promise<Begun[]> {
    const begun: Begun[] = [];
    const spent = new Set<number>();
    let bytes = 0;
    for (let round = 0; round < MAX_ROUNDS && begun.length < count && bytes < TURN_BYTES; round++) {
      const { dueByMs, shares } = this.shards.plan(count - begun.length, nowMs, spent, round < ROUNDS_IN_ORDER);
      if (shares.length === 0) break;
      const maxBytes = (TURN_BYTES - bytes) / shares.length;
      const leaseMs = askedMs ?? durationMs(this.#queue.settings.lease ?? DEFAULT_LEASE);
      // One for each round: a task whose lease lapsed during a slow round may be taken in the next.
      const token = randomText(TOKEN_LENGTH);
      const request = { dueByMs, maxBytes, token, leaseMs, permitVersion, queueVersion: this.#queue.version };
      const answers = await Promise.all(
        shares.map(({ partition, count }, index) =>
          this.#takeFrom(partition, { ...request, count, mayOverrun: index < OVERRUNNING_SHARDS }, spent),
        ),
      );
      if (answers.includes("stale-queue")) await this.#readQueue();
      for (const one of answers.flatMap((answer) => (answer === "stale-queue" ? [] : answer))) {
        begun.push(one);
        bytes += one.task.payload.length;
      }
    }
    return begun.sort((a, b) => a.task.dueAtMs - b.task.dueAtMs);
  }

  /** Adds the shard to `spent` if it has no more to give in this turn. */
  async #takeFrom(partition: number, request: TakeRequest, spent: Set<number>): Promise<Begun[] | "stale-queue"> {
    const { store, log } = this.#context;
    const shard = { queue: this.#queue.name, partition };
    const taken = await take(store, shard, request).catch((error) => {
      if (!(error instanceof StoreUnavailable)) log.error(shard, `taking tasks failed: ${messageOf(error)}`);
      return "fault" as const;
    });
    if (typeof taken === "string") {
      spent.add(partition);
      // No message tells of the end of either.
      if (taken === "fault" || taken === "all-paused")
        this.shards.hear(partition, store.clock.nowMs() + AFTER_FAULT_MS);
      if (taken === "stale-queue") this.shards.hear(partition, store.clock.nowMs() + COPYING_MS);
      return taken === "stale-queue" ? taken : [];
    }
    const { nowMs: startedAtMs, nextDueMs, tasks } = taken;
    this.shards.hear(partition, nextDueMs);
    this.shards.noteDepth(partition, nextDueMs <= Math.min(startedAtMs, request.dueByMs));
    if (nextDueMs > startedAtMs) spent.add(partition);
    const { token, leaseMs } = request;
    return tasks.map((task) => {
      const timeout = task.spec.timeout ?? this.#queue.settings.timeout;
      const timeoutMs = timeout && durationMs(timeout);
      const deadlineMs = timeoutMs && Math.ceil(store.clock.realMs()) + timeoutMs;
      return { task, timeoutMs, holding: { queue: shard.queue, id: task.id, token, startedAtMs, leaseMs, deadlineMs } };
    });
  }

  /** Undefined where it did not answer, or knows of no limit. */
  async #tellLimiter(news: Partial<PermitRequest>): Promise<Grant | undefined> {
    const { store, log } = this.#context;
    const countsOpen = Boolean(news.want && this.#queue.settings.concurrency);
    const request = {
      worker: this.#context.name,
      held: 0,
      want: 0,
      oldestMs: 0,
      unspent: 0,
      failures: 0,
      countsOpen,
      ...news,
    };
    const grant = await askForPermits(store, this.#queue.name, request).catch((error) => {
      if (!(error instanceof StoreUnavailable))
        log.error({ queue: this.#queue.name }, `asking for permits failed: ${messageOf(error)}`);
      return undefined;
    });
    this.#grant = grant?.kind === "unlimited" ? undefined : grant;
    return this.#grant;
  }

  async #readQueue(): Promise<void> {
    const queue = await readQueue(this.#context.store, this.#queue.name).catch(() => this.#queue);
    if (queue) this.noteQueue(queue);
    else this.shards.forget();
  }
}
