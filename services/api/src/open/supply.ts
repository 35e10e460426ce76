import {
  DEFAULT_LEASE,
  DEFAULT_PRIORITY,
  durationMs,
  isLimited,
  PRIORITIES,
  type Queue,
  type Task,
} from "@belfry/shared/model";
import { PermitClient } from "@belfry/shared/permits";
import { chunks, groupBy, messageOf, randomText, StoreUnavailable } from "@belfry/shared/platform";
import {
  finish,
  type Holding,
  LEASE_MS,
  type Permit,
  readPullDue,
  readQueue,
  SCRIPT_TASKS,
  type TakeRequest,
  TOKEN_LENGTH,
  take,
} from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import { DueShards, type Source } from "./due-shards.ts";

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

/** This api's reading of the store's clock is a little behind, and a take's last look must find a task that is for now. */
export const CLOCK_LAG_MS = 20;

export interface Begun {
  task: Task;
  holding: Holding;
  timeoutMs?: number;
}

/** `holder` is this api's name in the queue's limiter. */
export type SupplyContext = Pick<ApiContext, "store" | "log" | "stopping"> & { holder: string };

/** Begins attempts in one pull queue: by priority and age, and within its limits. It never throws. */
export class Supply {
  readonly shards: DueShards;
  readonly #context: SupplyContext;
  readonly #onPermits: () => void;
  #queue: Queue;
  #limits: PermitClient | undefined;
  /** How many more tasks are wanted, and how many are being taken. */
  #wanted = 0;
  #taking = 0;
  #lacksPermits = false;
  #wasRefused = false;

  constructor(context: SupplyContext, queue: Queue, onPermits: () => void) {
    this.#context = context;
    this.#queue = queue;
    this.#onPermits = onPermits;
    this.shards = new DueShards();
  }

  get queue(): Queue {
    return this.#queue;
  }

  /** How long until it is worth trying again, unless there is news. */
  get restMs(): number {
    return this.#lacksPermits ? Number.POSITIVE_INFINITY : this.shards.firstDueMs - this.#context.store.clock.nowMs();
  }

  noteQueue(queue: Queue): void {
    if (queue.version > this.#queue.version || queue.createdAtMs !== this.#queue.createdAtMs) this.#queue = queue;
  }

  /** Where one partition is away, the others are simply tried. */
  async readDueTimes(): Promise<void> {
    const { store } = this.#context;
    const times = await readPullDue(store, this.#queue.name).catch(() =>
      PRIORITIES.flatMap((priority) => store.keys.partitions.map((partition) => ({ partition, priority, atMs: 0 }))),
    );
    for (const source of times) this.shards.hear(source, source.atMs);
  }

  /** Up to `count` of the tasks that are due by `nowMs`. */
  async begin(count: number, leaseMs: number | undefined, nowMs: number): Promise<Begun[]> {
    this.#lacksPermits = false;
    if (this.shards.firstDueMs > nowMs) return [];
    if (!isLimited(this.#queue.settings)) return this.#collect(count, leaseMs, nowMs);

    this.#wanted = count;
    const limits = this.#limits?.isOver === false ? this.#limits : this.#openLimits();
    if (limits.ready === 0) {
      limits.wake();
      await limits.catchUp();
    }
    this.#lacksPermits = limits.ready === 0 && !limits.isOver;
    if (limits.isOver) await this.#readQueue();
    return limits.ready > 0 ? this.#collectPermitted(limits, leaseMs, nowMs) : [];
  }

  /** No take waits here any more, so the limiter is to keep nothing for this api. */
  wantNone(): void {
    this.#wanted = 0;
    if (this.#limits?.grant?.waitMs) this.#limits.wake();
    else this.#limits?.lookAgain();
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

  #openLimits(): PermitClient {
    const { store, stopping } = this.#context;
    const demand = () => {
      const first = this.shards.firstDue(store.clock.nowMs() + CLOCK_LAG_MS);
      const { priority = DEFAULT_PRIORITY, atMs: oldestMs = Number.MAX_SAFE_INTEGER } = first ?? {};
      const startable = this.#taking > 0 || first ? this.#wanted : 0;
      return { busy: this.#taking, startable, priority, oldestMs, hasWork: this.#wanted + this.#taking > 0 };
    };
    const context = { ...this.#context, leaseMs: LEASE_MS };
    this.#limits = new PermitClient(this.#queue.name, context, { demand, onReady: this.#onPermits });
    void this.#limits.run(stopping).then(this.#onPermits);
    return this.#limits;
  }

  async #collectPermitted(limits: PermitClient, leaseMs: number | undefined, nowMs: number): Promise<Begun[]> {
    this.#taking = Math.min(this.#wanted, limits.ready);
    this.#wanted -= this.#taking;
    this.#wasRefused = false;
    const permits = limits.take(this.#taking);
    const begun = await this.#collect(this.#taking, leaseMs, nowMs, permits.permit);
    // From here on the store counts the attempts, so the permits go back. The next take may come to another api.
    this.#taking = 0;
    if (limits.grant?.isCounted) this.#wanted = 0;
    limits.noteStart(permits, begun.length, this.#wasRefused);
    if (limits.grant?.isCounted || begun.length < permits.starts.length) await limits.catchUp();
    return begun;
  }

  async #collect(count: number, askedMs: number | undefined, nowMs: number, permit?: Permit): Promise<Begun[]> {
    const begun: Begun[] = [];
    const spent = new Set<Source>();
    let bytes = 0;
    for (let round = 0; round < MAX_ROUNDS && begun.length < count && bytes < TURN_BYTES; round++) {
      const { dueByMs, shares } = this.shards.plan(count - begun.length, nowMs, spent, round < ROUNDS_IN_ORDER);
      if (shares.length === 0) break;
      const maxBytes = (TURN_BYTES - bytes) / shares.length;
      const leaseMs = askedMs ?? durationMs(this.#queue.settings.lease ?? DEFAULT_LEASE);
      // One for each round: a task whose lease lapsed during a slow round may be taken in the next.
      const token = randomText(TOKEN_LENGTH);
      const request = { dueByMs, maxBytes, token, leaseMs, permit, queueVersion: this.#queue.version };
      const answers = await Promise.all(
        shares.map(({ source, count }, index) =>
          this.#takeFrom(
            source,
            { ...request, priority: source.priority, count, mayOverrun: index < OVERRUNNING_SHARDS },
            spent,
          ),
        ),
      );
      if (answers.includes("stale-queue")) await this.#readQueue();
      for (const one of answers.flatMap((answer) => (answer === "stale-queue" ? [] : answer))) {
        begun.push(one);
        bytes += one.task.payload.length;
      }
    }
    const priorityOf = ({ task }: Begun): number => task.priority ?? DEFAULT_PRIORITY;
    return begun.sort((a, b) => priorityOf(a) - priorityOf(b) || a.task.dueAtMs - b.task.dueAtMs);
  }

  /** Adds the source to `spent` if it has no more to give in this turn. */
  async #takeFrom(source: Source, request: TakeRequest, spent: Set<Source>): Promise<Begun[] | "stale-queue"> {
    const { store, log } = this.#context;
    const shard = { queue: this.#queue.name, partition: source.partition };
    const taken = await take(store, shard, request).catch((error) => {
      if (!(error instanceof StoreUnavailable)) log.error(shard, `taking tasks failed: ${messageOf(error)}`);
      return "fault" as const;
    });
    if (typeof taken === "string") {
      spent.add(source);
      // No message tells of the end of either.
      if (taken === "fault" || taken === "all-paused") this.shards.hear(source, store.clock.nowMs() + AFTER_FAULT_MS);
      if (taken !== "stale-queue" && taken !== "needs-permits") return [];
      this.#wasRefused = true;
      this.shards.hear(source, store.clock.nowMs() + COPYING_MS);
      return "stale-queue";
    }
    const { nowMs: startedAtMs, nextDueMs, tasks } = taken;
    this.shards.hear(source, nextDueMs);
    this.shards.noteDepth(source, nextDueMs <= Math.min(startedAtMs, request.dueByMs));
    if (nextDueMs > startedAtMs) spent.add(source);
    const { token, leaseMs } = request;
    return tasks.map((task) => {
      const timeout = task.spec.timeout ?? this.#queue.settings.timeout;
      const timeoutMs = timeout && durationMs(timeout);
      const deadlineMs = timeoutMs && Math.ceil(store.clock.realMs()) + timeoutMs;
      return { task, timeoutMs, holding: { queue: shard.queue, id: task.id, token, startedAtMs, leaseMs, deadlineMs } };
    });
  }

  async #readQueue(): Promise<void> {
    const queue = await readQueue(this.#context.store, this.#queue.name).catch(() => this.#queue);
    if (queue) this.noteQueue(queue);
    else this.shards.forget();
  }
}
