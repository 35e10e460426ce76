import { type Shard, type ShardRefs, shardKey, type Verdict } from "@belfry/shared/model";
import { type Log, messageOf } from "@belfry/shared/platform";
import { type Store, watchPermits } from "@belfry/shared/store";
import { Gate } from "./gate.ts";
import { type Batch, Lanes } from "./lanes.ts";

const REFS_PER_LANE = 32_768;
const MAX_REFS = 131_072;

export interface FlowOptions {
  store: Store;
  worker: string;
  slots: number;
  log: Log;
}

/** Decides when due refs start: when the worker has a slot for their queue, and a limited queue has a permit. */
export class Flow {
  readonly #options: FlowOptions;
  readonly #stopped: AbortSignal;
  readonly #lanes: Lanes;
  /** One for each limited queue that has work here. A worker learns that a queue is limited when a start is refused. */
  readonly #gates = new Map<string, Gate>();
  /** Once it is closed: the shards of the refs that were offered since. */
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
    if (this.#turnedAway) this.#turnedAway.set(shardKey(due.shard), due.shard);
    else this.#lanes.offer(due);
    this.#gates.get(due.shard.queue)?.lookAgain();
  }

  /** Each ref of a batch holds a slot: until `noteStart`, or if it became an attempt, until `free`. */
  batches(signal: AbortSignal): AsyncGenerator<Batch> {
    return this.#lanes.batches(signal);
  }

  noteStart(batch: Batch, { begun, needsPermits }: { begun: number; needsPermits: boolean }): void {
    const { shard, refs, permitVersion } = batch;
    if (needsPermits) this.offer(batch);
    if (begun < refs.length) this.free(shard.queue, refs.length - begun);
    if (permitVersion !== undefined) this.#gates.get(shard.queue)?.noteStart(refs.length, begun, needsPermits);
    if (needsPermits && !this.#turnedAway) this.#limit(shard.queue);
  }

  noteVerdict(queue: string, verdict: Verdict): void {
    this.#gates.get(queue)?.noteVerdict(verdict);
  }

  free(queue: string, slots: number): void {
    this.#lanes.free(queue, slots);
    this.#gates.get(queue)?.lookAgain();
  }

  /** Hears from the limiters, until the worker has stopped. */
  watch(): Promise<void> {
    const { store, worker } = this.#options;
    return watchPermits(store, worker, (queue) => this.#gates.get(queue)?.wake(), this.#stopped);
  }

  /** Keeps no more refs. Answers the shards of those that it had, or was offered since the last call. */
  close(): Shard[] {
    const shards = [...this.#lanes.drain().map(({ shard }) => shard), ...(this.#turnedAway?.values() ?? [])];
    this.#turnedAway = new Map();
    for (const gate of this.#gates.values()) gate.close();
    return shards;
  }

  #limit(queue: string): void {
    if (this.#gates.get(queue)?.isOver === false) return;
    const gate = new Gate(queue, { ...this.#options, lanes: this.#lanes });
    this.#gates.set(queue, gate);
    gate
      .run(this.#stopped)
      .catch((error) => {
        // Or they would be refused, and asked for, in a tight loop.
        this.#lanes.drain(queue);
        this.#options.log.error({ queue }, `asking for permits failed: ${messageOf(error)}`);
      })
      .finally(() => this.#gates.get(queue) === gate && this.#gates.delete(queue));
  }
}
