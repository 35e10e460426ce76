import type { ShardRefs } from "@belfry/shared/model";
import { Alarm } from "@belfry/shared/platform";
import { SCRIPT_TASKS } from "@belfry/shared/store";
import { Backlog } from "./backlog.ts";

export interface LaneLimits {
  /** Attempts at once, over all queues. */
  slots: number;
  refsPerLane: number;
  refs: number;
}

/** Refs of one shard that start together, each in a slot. A limited queue's carry the version of their permits. */
export type Batch = ShardRefs & { permitVersion?: number };

/** What a limited queue has here. */
export interface Standing {
  /** Attempts in progress, and permits that wait for a slot. */
  held: number;
  /** How many more could start at once. */
  want: number;
  oldestMs: number;
  isEmpty: boolean;
}

interface Lane {
  queue: string;
  backlog: Backlog;
  busySlots: number;
}

/** Due refs waiting for a slot: one lane for each queue, served in turn. */
export class Lanes {
  readonly #limits: LaneLimits;
  readonly #lanes = new Map<string, Lane>();
  /** The lanes that hold refs, next to be served first. */
  readonly #turns = new Set<Lane>();
  /** Of the limited queues. */
  readonly #permits = new Map<string, { count: number; version?: number }>();
  readonly #changed = new Alarm();
  #afterThisTurn: NodeJS.Immediate | undefined;
  #refs = 0;
  #busySlots = 0;

  constructor(limits: LaneLimits) {
    this.#limits = limits;
  }

  get busySlots(): number {
    return this.#busySlots;
  }

  /** It keeps no duplicates, and only what fits. A dropped ref's claim lapses, and is published again. */
  offer({ shard: { queue, partition }, refs }: ShardRefs): void {
    const lane = this.#lanes.get(queue) ?? { queue, backlog: new Backlog(), busySlots: 0 };
    // However full the others are, an empty lane has some room.
    const spare = Math.max(this.#limits.refs - this.#refs, lane.backlog.size === 0 ? 16 : 0);
    this.#refs += lane.backlog.add(partition, refs, Math.min(spare, this.#limits.refsPerLane - lane.backlog.size));
    if (lane.backlog.size === 0) return;
    this.#lanes.set(queue, lane);
    this.#turns.add(lane);
    this.#changed.ring();
  }

  /** Whatever may start, as soon as it may. */
  async *batches(signal: AbortSignal): AsyncGenerator<Batch> {
    signal.addEventListener("abort", () => this.#changed.ring());
    while (!signal.aborted) {
      const batch = this.take();
      if (batch) yield batch;
      else await this.#changed.wait(60_000);
    }
  }

  /** The next refs that may start now. Each takes a slot, until `free`. */
  take(): Batch | undefined {
    if (this.#busySlots === this.#limits.slots) return undefined;
    for (const lane of this.#turns) {
      const { queue, backlog } = lane;
      const permits = this.#permits.get(queue);
      const most = Math.min(this.#allowed(lane.busySlots), permits?.count ?? SCRIPT_TASKS, SCRIPT_TASKS);
      if (most === 0) continue;
      const { partition, refs } =
        permits && permits.count < backlog.size ? backlog.takeOldest(most) : backlog.takeInTurn(most);
      if (permits) permits.count -= refs.length;
      this.#refs -= refs.length;
      lane.busySlots += refs.length;
      this.#busySlots += refs.length;
      this.#turns.delete(lane);
      if (backlog.size > 0) this.#turns.add(lane);
      return { shard: { queue, partition }, refs, permitVersion: permits?.version };
    }
    return undefined;
  }

  free(queue: string, slots: number): void {
    const lane = this.#lanes.get(queue) as Lane;
    lane.busySlots -= slots;
    this.#busySlots -= slots;
    if (lane.busySlots === 0 && lane.backlog.size === 0) this.#lanes.delete(queue);
    // So that the slots which one turn of the event loop frees are filled in one batch.
    this.#afterThisTurn ??= setImmediate(() => {
      this.#afterThisTurn = undefined;
      this.#changed.ring();
    });
  }

  /** Takes out every waiting ref, or one queue's. */
  drain(queue?: string): ShardRefs[] {
    return [...this.#turns]
      .filter((lane) => lane.queue === (queue ?? lane.queue))
      .flatMap((lane) => {
        this.#refs -= lane.backlog.size;
        this.#turns.delete(lane);
        if (lane.busySlots === 0) this.#lanes.delete(lane.queue);
        return lane.backlog.takeAll().map(({ partition, refs }) => ({ shard: { queue: lane.queue, partition }, refs }));
      });
  }

  /** From now on, the queue's refs start only with permits. It gets `count` more. */
  permit(queue: string, count: number, version?: number): void {
    this.#permits.set(queue, { count: count + (this.#permits.get(queue)?.count ?? 0), version });
    this.#changed.ring();
  }

  /** Takes back the permits that no ref is left to use, and answers how many. */
  takeBackSparePermits(queue: string): number {
    const permits = this.#permits.get(queue) ?? { count: 0 };
    const spare = Math.max(0, permits.count - (this.#lanes.get(queue)?.backlog.size ?? 0));
    permits.count -= spare;
    return spare;
  }

  stopLimiting(queue: string): void {
    this.#permits.delete(queue);
    this.#changed.ring();
  }

  standing(queue: string): Standing {
    const { backlog, busySlots = 0 } = this.#lanes.get(queue) ?? {};
    const permitted = this.#permits.get(queue)?.count ?? 0;
    // An idle queue may always put one in line.
    const room = Math.max(this.#allowed(busySlots), busySlots === 0 ? 1 : 0);
    return {
      held: busySlots + permitted,
      want: Math.max(0, Math.min(backlog?.size ?? 0, room) - permitted),
      oldestMs: backlog?.size ? backlog.oldestMs : 0,
      isEmpty: !backlog,
    };
  }

  /**
   * How many more slots a lane may fill. A quarter of the slots is kept back, and a queue may fill a third of what the
   * others leave of the rest. What is kept back goes a few to a queue, and its last half one to a queue, so that it takes
   * many hanging targets to leave none.
   */
  #allowed(busySlots: number): number {
    const { slots } = this.#limits;
    const free = slots - this.#busySlots;
    const spare = Math.floor(free - slots / 8);
    const few = Math.min(Math.max(4, Math.floor(spare / 16)) - busySlots, spare, Math.floor(slots / 4) - busySlots);
    return Math.max(Math.floor((free - slots / 4 - 2 * busySlots) / 3), few, Math.min(1 - busySlots, free), 0);
  }
}
