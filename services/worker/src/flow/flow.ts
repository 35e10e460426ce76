import { type Shard, type ShardRefs, shardKey, type Task } from "@belfry/shared/model";
import { Alarm, type Log, messageOf, StoreFull, StoreUnavailable, sleep } from "@belfry/shared/platform";
import { park, type Result, type Store, watchPermits } from "@belfry/shared/store";
import { Gate } from "./gate.ts";
import { type HostRefs, Lanes } from "./lanes.ts";
import type { Batch } from "./queue-lanes.ts";

const REFS_PER_LANE = 32_768;
const MAX_REFS = 131_072;
/** With every slot full, the attempts' payloads and headers take about this much. */
const CONTENT_BYTES = 256 * 1024 * 1024;
/** A task's size is known only once it has started, so this bounds how far those can pass that. */
const MAX_STARTING = 512;
const REVIEW_EVERY_MS = 100;
/** Few, so that starts do not wait behind them in Redis. */
const PARKS_AT_ONCE = 8;
const REST_AFTER_FAILURE_MS = 2000;

export interface FlowOptions {
  store: Store;
  worker: string;
  slots: number;
  log: Log;
}

/** Decides when due tasks start: when the worker has a slot for their queue and host, and a limited queue has a permit. */
export class Flow {
  readonly #options: FlowOptions;
  readonly #stopped: AbortSignal;
  readonly #lanes: Lanes;
  /** One for each limited queue that has work here. A worker learns that a queue is limited when a start is refused. */
  readonly #gates = new Map<string, Gate>();
  readonly #startAnswered = new Alarm();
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
    return this.#lanes.busySlots + this.#gates.size === 0;
  }

  offer(due: ShardRefs): void {
    if (this.#keeps(due.shard)) this.#lanes.offer(due);
  }

  /** Each task of a batch holds a slot: until `noteStart`, or if it became an attempt, until `free`. */
  async *batches(signal: AbortSignal): AsyncGenerator<Batch> {
    for await (const batch of this.#lanes.batches(signal)) {
      this.#starting += batch.slots;
      yield batch;
      while (this.#starting >= MAX_STARTING && !signal.aborted) await this.#startAnswered.wait(REVIEW_EVERY_MS);
    }
  }

  noteStart(batch: Batch, outcome: { begun: number; needsPermits: boolean; hasLine: boolean }): void {
    const { shard, host, slots, permitVersion } = batch;
    const { begun, needsPermits, hasLine } = outcome;
    this.#starting -= slots;
    this.#startAnswered.ring();
    if (needsPermits) this.offer(batch);
    if (hasLine && this.#keeps(shard)) this.#lanes.noteLine(shard, host);
    if (begun < slots) this.free(batch, slots - begun);
    if (permitVersion !== undefined) this.#gates.get(shard.queue)?.noteStart(slots, begun, needsPermits);
    if (needsPermits && !this.#turnedAway) this.#limit(shard.queue);
  }

  /** A request is leaving. */
  noteSend({ shard, permittedAtMs }: Batch): void {
    if (permittedAtMs !== undefined) this.#gates.get(shard.queue)?.noteSend(performance.now() - permittedAtMs);
  }

  noteEnd({ shard, host }: Batch, { verdict, attempt }: NonNullable<Result["ended"]>): void {
    this.#lanes.noteEnd(shard.queue, host, attempt);
    this.#gates.get(shard.queue)?.noteVerdict(verdict);
  }

  free({ shard, host }: Batch, slots: number): void {
    this.#lanes.free(shard.queue, slots, host);
    this.#gates.get(shard.queue)?.lookAgain();
  }

  /** A large task counts as several slots, until `done`. */
  weigh({ shard }: Batch, { payload, spec }: Task, done: Promise<void>): void {
    const bytes = Object.values(spec.target?.headers ?? {}).reduce((sum, value) => sum + value.length, payload.length);
    const further = Math.floor((bytes * this.#options.slots) / CONTENT_BYTES);
    if (further === 0) return;
    this.#lanes.weigh(shard.queue, further);
    void done.then(() => this.#lanes.weigh(shard.queue, -further));
  }

  /** Its background work, until the worker has stopped. */
  async run(): Promise<void> {
    const { store, worker } = this.#options;
    const reviewing = setInterval(() => this.#lanes.reviewAll(), REVIEW_EVERY_MS);
    await Promise.all([watchPermits(store, worker, (queue) => this.#hearOf(queue), this.#stopped), this.#parkHeldUp()]);
    clearInterval(reviewing);
  }

  /** Keeps no more work. Answers the shards of what it had, or was offered since the last call. */
  close(): Shard[] {
    const shards = [...this.#lanes.drain().map(({ shard }) => shard), ...(this.#turnedAway?.values() ?? [])];
    this.#turnedAway = new Map();
    for (const gate of this.#gates.values()) gate.close();
    return shards;
  }

  #keeps(shard: Shard): boolean {
    this.#turnedAway?.set(shardKey(shard), shard);
    this.#gates.get(shard.queue)?.lookAgain();
    return !this.#turnedAway;
  }

  /** A queue that is held to its share starts nothing, and so would not learn by a refusal that it has a concurrency now. */
  #hearOf(queue: string): void {
    if (this.#lanes.has(queue) && !this.#turnedAway) this.#limit(queue);
    this.#gates.get(queue)?.wake();
  }

  #limit(queue: string): void {
    if (this.#gates.get(queue)?.isOver === false) return;
    const gate = new Gate(queue, { ...this.#options, lanes: this.#lanes });
    this.#gates.set(queue, gate);
    gate
      .run(this.#stopped)
      .catch((error) => this.#options.log.error({ queue }, `asking for permits failed: ${messageOf(error)}`))
      .finally(() => this.#gates.get(queue) === gate && this.#gates.delete(queue));
  }

  /** Refs that wait for a slow host would fill their shard's window, and keep other hosts' tasks from being claimed. */
  async #parkHeldUp(): Promise<void> {
    while (!this.#stopped.aborted) {
      const heldUp = this.#options.store.format >= 2 ? this.#lanes.takeHeldUp() : [];
      const parkers = Array.from({ length: PARKS_AT_ONCE }, async () => {
        for (const refs of heldUp) if (!(await this.#park(refs))) return false;
        return true;
      });
      await sleep(
        (await Promise.all(parkers)).includes(false) ? REST_AFTER_FAILURE_MS : REVIEW_EVERY_MS,
        this.#stopped,
      );
    }
  }

  async #park({ shard, host, refs }: HostRefs): Promise<boolean> {
    try {
      const stale = await park(this.#options.store, shard, refs);
      if (stale.length < refs.length && this.#keeps(shard)) this.#lanes.noteLine(shard, host);
      return true;
    } catch (error) {
      const isExpected = error instanceof StoreUnavailable || error instanceof StoreFull;
      if (!isExpected) this.#options.log.error(shard, `parking failed: ${messageOf(error)}`);
      this.offer({ shard, refs });
      return false;
    }
  }
}
