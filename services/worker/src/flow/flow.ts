import { type Shard, type ShardRefs, STALL_MS, shardKey, type Task } from "@belfry/shared/model";
import { PermitClient, type PermitContext } from "@belfry/shared/permits";
import { groupBy } from "@belfry/shared/platform";
import { type ForGroup, type Result, SCRIPT_TASKS, watchPermits } from "@belfry/shared/store";
import { Lanes } from "./lanes.ts";
import { parkHeldUp } from "./parking.ts";
import type { Batch } from "./queue-lanes.ts";

const REFS_PER_LANE = 32_768;
const MAX_REFS = 131_072;
/** With every slot full, the attempts' payloads and headers take about this much. */
const CONTENT_BYTES = 256 * 1024 * 1024;
/** What a task takes beside its payload. One that shares a slot counts with that too. */
const ATTEMPT_BYTES = 2048;
/** A task's size is known only once it has started, so this bounds how far those can pass that. */
const MAX_STARTING = 512;
const REVIEW_EVERY_MS = 100;
/** How long busy groups may keep other tasks from the slots of their host. */
const YIELD_AFTER_MS = 150;

export interface FlowOptions extends PermitContext {
  slots: number;
}

/**
 * Decides when due tasks start. A ref waits in its lane until it has two things: a slot, which the lanes share out among
 * queues and hosts, and in a limited queue a permit. Where slots are slow to come, it is parked in the store instead.
 */
export class Flow {
  readonly #options: FlowOptions;
  readonly #stopped: AbortSignal;
  readonly #lanes: Lanes;
  /** One for each limited queue that has work here. A worker learns that a queue is limited when a start is refused. */
  readonly #limits = new Map<string, PermitClient>();
  #reviewedAtMs = 0;
  #starting = 0;
  /** Once it is closed: the shards of the work that was offered since. */
  #turnedAway: Map<string, Shard> | undefined;

  constructor(options: FlowOptions, stopped: AbortSignal) {
    this.#options = options;
    this.#stopped = stopped;
    this.#lanes = new Lanes({ slots: options.slots, refsPerLane: REFS_PER_LANE, refs: MAX_REFS });
  }

  get busySlots(): number {
    return this.#lanes.busySlots;
  }

  get isIdle(): boolean {
    return this.#lanes.busySlots + this.#limits.size === 0;
  }

  get isFull(): boolean {
    return this.#lanes.isFull;
  }

  /** A rate is paced by its starts, and a request that is held would waste a scarce permit. */
  mayStartAhead(queue: string): boolean {
    return this.#limits.get(queue)?.hasPlenty ?? true;
  }

  queuesWaitingSince(atMs: number): Set<string> {
    return this.#lanes.queuesWaitingSince(atMs);
  }

  offer(due: ShardRefs): void {
    if (this.#keeps(due.shard)) this.#lanes.offer(due);
  }

  /**
   * Whatever may start, as soon as it may: each time, batches of one shard that one script can serve. Each holds its
   * slots until `noteStart`, and those that became requests until `free`.
   */
  async *batches(signal: AbortSignal): AsyncGenerator<Batch[]> {
    signal.addEventListener("abort", () => this.#lanes.lookAgain());
    while (!signal.aborted) {
      yield* byScript(this.#takeWhatMayStart());
      await this.#lanes.changed(REVIEW_EVERY_MS);
      if (performance.now() - this.#reviewedAtMs < REVIEW_EVERY_MS) continue;
      this.#reviewedAtMs = performance.now();
      this.#lanes.reviewAll();
    }
  }

  /** `begun` counts requests. Tasks that were meant to share one may have proved too large for that. */
  noteStart(batch: Batch, outcome: { begun: number; needsPermits: boolean; hasLine: boolean }): void {
    const { shard, slots, permits, others = [] } = batch;
    const { begun, needsPermits, hasLine } = outcome;
    if (this.#starting >= MAX_STARTING) this.#lanes.lookAgain();
    this.#starting -= batch.tasks;
    this.#lanes.noteStart(batch);
    if (needsPermits) for (const part of [batch, ...others]) this.offer(part);
    if (hasLine && this.#keeps(shard)) this.#lanes.noteLine(shard, batch);
    if (begun !== slots) this.free(batch, slots - begun);
    if (permits) this.#limits.get(shard.queue)?.noteStart(permits, begun, needsPermits);
    if (needsPermits && !this.#turnedAway) this.#limit(shard.queue);
  }

  /** A request is leaving. */
  noteSend({ shard, permits }: Batch): void {
    if (permits) this.#limits.get(shard.queue)?.noteSend(permits);
  }

  noteEnd({ shard, host }: Batch, ended: NonNullable<Result["ended"]>): void {
    this.#lanes.noteEnd(shard.queue, host, ended.attempt);
    this.#limits.get(shard.queue)?.noteEnd(ended);
  }

  /**
   * What this worker offers a group whose attempt has ended. It takes the next task unless it is behind, so that other
   * workers get their part. It keeps the slot for it, which is much cheaper, until others have waited for one.
   */
  offerToGroup({ shard, host, permits }: Batch): ForGroup {
    if (this.#turnedAway) return {};
    const { isOwnSlot, oldestMs, priority } = this.#lanes.pressureOn(shard.queue, host);
    const waitedMs = this.#options.store.clock.nowMs() - oldestMs;
    return {
      takesNext: waitedMs < STALL_MS,
      slotFor: isOwnSlot && waitedMs < YIELD_AFTER_MS && !permits ? host : undefined,
      waitingPriority: priority,
    };
  }

  free({ shard, host }: Batch, slots: number): void {
    this.#lanes.free(shard.queue, slots, host);
    this.#limits.get(shard.queue)?.lookAgain();
  }

  /** A large request counts as several slots, until `done`. */
  weigh({ shard }: Batch, request: { task: Task }[], done: Promise<void>): void {
    let bytes = (request.length - 1) * ATTEMPT_BYTES;
    for (const { task } of request) {
      // A bundle's body is another copy, and its items a third.
      bytes += task.payload.length * (request.length > 1 ? 3 : 1);
      for (const value of Object.values(task.spec.target?.headers ?? {})) bytes += value.length;
    }
    const further = Math.floor((bytes * this.#options.slots) / CONTENT_BYTES);
    if (further === 0) return;
    this.#lanes.weigh(shard.queue, further);
    void done.then(() => this.#lanes.weigh(shard.queue, -further));
  }

  /** Its background work, until the worker has stopped. */
  async run(): Promise<void> {
    const { store, holder } = this.#options;
    await Promise.all([
      watchPermits(store, holder, (queue) => this.#hearOf(queue), this.#stopped),
      parkHeldUp(this.#options, this.#lanes, this.#stopped),
    ]);
  }

  /** Keeps no more work. Answers the shards of what it had, or was offered since the last call. */
  close(): Shard[] {
    const shards = [...this.#lanes.drain().map(({ shard }) => shard), ...(this.#turnedAway?.values() ?? [])];
    this.#turnedAway = new Map();
    for (const client of this.#limits.values()) client.close();
    return shards;
  }

  #takeWhatMayStart(): Batch[] {
    const batches: Batch[] = [];
    while (this.#starting < MAX_STARTING) {
      const batch = this.#lanes.take();
      if (!batch) break;
      this.#starting += batch.tasks;
      batches.push(batch);
    }
    return batches;
  }

  #keeps(shard: Shard): boolean {
    this.#turnedAway?.set(shardKey(shard), shard);
    this.#limits.get(shard.queue)?.lookAgain();
    return !this.#turnedAway;
  }

  /** A queue that is held to its share starts nothing, and so would not learn by a refusal that it has a concurrency now. */
  #hearOf(queue: string): void {
    if (this.#lanes.has(queue) && !this.#turnedAway) this.#limit(queue);
    this.#limits.get(queue)?.wake();
  }

  #limit(queue: string): void {
    if (this.#limits.has(queue)) return;
    const lanes = this.#lanes;
    const client = new PermitClient(queue, this.#options, {
      demand: () => {
        // Parking may hand back work after the stop has taken the rest.
        if (this.#turnedAway) lanes.drain(queue);
        return lanes.demandOf(queue);
      },
      onReady: () => lanes.lookAgain(queue),
      onPaused: () => lanes.drain(queue),
    });
    this.#limits.set(queue, client);
    lanes.limit(queue, client);
    void client.run(this.#stopped).then(() => {
      this.#limits.delete(queue);
      lanes.limit(queue, undefined);
    });
  }
}

function* byScript(batches: Batch[]): Generator<Batch[]> {
  // One that spans shards goes alone.
  for (const ofShard of groupBy(batches, (batch) => (batch.others ? batch : shardKey(batch.shard))).values()) {
    let [some, tasks] = [[] as Batch[], 0];
    for (const batch of ofShard) {
      if (tasks > 0 && tasks + batch.tasks > SCRIPT_TASKS) {
        yield some;
        [some, tasks] = [[], 0];
      }
      some.push(batch);
      tasks += batch.tasks;
    }
    yield some;
  }
}
