import { type Attempt, DEFAULT_PRIORITY, isSideQueue, type Shard, type ShardRefs } from "@belfry/shared/model";
import type { Demand } from "@belfry/shared/permits";
import { Alarm, groupBy } from "@belfry/shared/platform";
import type { HostLine } from "@belfry/shared/store";
import type { Taken } from "./backlog.ts";
import type { Lane } from "./lane.ts";
import { type Batch, type PermitSource, QueueLanes } from "./queue-lanes.ts";
import { isNearlyFull, type Slots } from "./share.ts";

export interface LaneLimits {
  /** Attempts at once, over all queues. */
  slots: number;
  refsPerLane: number;
  refs: number;
}

/** Due tasks waiting for a slot: a lane for each queue and host. Queues are served in turn. */
export class Lanes {
  readonly #limits: LaneLimits;
  readonly #slots: Slots;
  readonly #queues = new Map<string, QueueLanes>();
  /** The queues that may have something to start, next to be served first. One that has not drops out. */
  readonly #turns = new Set<QueueLanes>();
  readonly #changed = new Alarm();
  #afterThisTurn: NodeJS.Immediate | undefined;
  #size = 0;

  constructor(limits: LaneLimits) {
    this.#limits = limits;
    this.#slots = { all: limits.slots, free: limits.slots, isParking: true };
  }

  get busySlots(): number {
    return this.#slots.all - this.#slots.free;
  }

  set isParking(isParking: boolean) {
    this.#slots.isParking = isParking;
  }

  get isFull(): boolean {
    return isNearlyFull(this.#slots);
  }

  /** The queues that have a ref here which was due by then. */
  queuesWaitingSince(atMs: number): Set<string> {
    const isWaiting = ({ lanes }: QueueLanes): boolean =>
      [...lanes.values()].some(({ tiers }) => tiers.oldestMs <= atMs);
    return new Set([...this.#queues.values()].filter(isWaiting).map(({ queue }) => queue));
  }

  /**
   * For a lane that has an attempt in progress: whether nothing but its own refs could want that slot, and how old and
   * urgent those are.
   */
  pressureOn(name: string, host: string): { isOwnSlot: boolean; oldestMs: number; priority?: number } {
    const queue = this.#queueOf(name);
    const lane = queue.laneOf(host);
    const isWithinShares = !lane.hangs && lane.tiers.lines === 0 && queue.room(this.#slots) > 0;
    return {
      isOwnSlot: isWithinShares && !this.isFull,
      oldestMs: lane.tiers.oldestMs,
      priority: lane.tiers.mostUrgent?.priority,
    };
  }

  has(queue: string): boolean {
    return this.#queues.has(queue);
  }

  /** It keeps no duplicates, and only what fits. A dropped ref's claim lapses, and is published again. */
  offer({ shard, refs }: ShardRefs): void {
    for (const [host, ofHost] of groupBy(refs, (ref) => ref.host ?? "")) {
      const tasks = ofHost.filter(({ isReminder }) => !isReminder);
      for (const ref of ofHost) if (ref.isReminder) this.noteLine(shard, ref);
      this.#change(shard.queue, host, ({ tiers }, queue) => {
        // However full the others are, an empty queue has some room.
        const spare = Math.max(this.#limits.refs - this.#size, 16 - queue.size);
        return tiers.add(shard.partition, tasks, spare, this.#limits.refsPerLane);
      });
    }
    this.#changed.ring();
  }

  /** The host has parked tasks in this shard. A line that does not fit is left to the poller's reminders. */
  noteLine({ queue, partition }: Shard, { host = "", priority = DEFAULT_PRIORITY }: Partial<HostLine>): void {
    this.#change(queue, host, ({ tiers }) => (this.#size < this.#limits.refs ? tiers.addLine(partition, priority) : 0));
    this.#changed.ring();
  }

  /** Something may have become able to start: of this queue, if one is named. */
  lookAgain(queue?: string): void {
    if (queue !== undefined) this.#review(this.#queueOf(queue));
    this.#changed.ring();
  }

  /** Until something may have become able to start. */
  changed(withinMs: number): Promise<void> {
    return this.#changed.wait(withinMs);
  }

  /** The next tasks that may start now. Each takes a slot, until `free`. */
  take(): Batch | undefined {
    if (this.#slots.free <= 0) return undefined;
    for (const queue of this.#turns) {
      this.#turns.delete(queue);
      const before = queue.size;
      const batch = queue.take(this.#slots);
      if (!batch) continue;
      this.#size += queue.size - before;
      this.#slots.free -= batch.slots;
      this.#review(queue);
      return batch;
    }
    return undefined;
  }

  noteStart({ shard, host, slots }: Batch): void {
    this.#queues.get(shard.queue)?.lanes.get(host)?.noteStart(slots);
  }

  noteEnd(queue: string, host: string, attempt: Attempt): void {
    this.#queues.get(queue)?.lanes.get(host)?.noteEnd(attempt);
  }

  free(name: string, slots: number, host = ""): void {
    this.#slots.free += slots;
    this.#change(name, host, (lane, queue) => {
      lane.busySlots -= slots;
      queue.busySlots -= slots;
      return 0;
    });
    // So that the slots which one turn of the event loop frees are filled in one batch.
    this.#afterThisTurn ??= setImmediate(() => {
      this.#afterThisTurn = undefined;
      this.#changed.ring();
    });
  }

  /** Counts further slots against a queue, or with a negative number no longer. */
  weigh(name: string, slots: number): void {
    this.#queueOf(name).weight += slots;
    this.#slots.free -= slots;
    this.lookAgain(name);
  }

  /** Shares change with time and with the others' load, so this gives every lane that dropped out another turn. */
  reviewAll(): void {
    for (const queue of this.#queues.values()) {
      for (const lane of queue.lanes.values()) queue.review(lane);
      this.#review(queue);
    }
  }

  /** Takes out the refs that will not soon have a slot, because their host or queue is held to its share. */
  *takeHeldUp(): Generator<ShardRefs> {
    for (const queue of this.#queues.values()) {
      // Notices have no other host to make way for.
      if (isSideQueue(queue.queue) || this.isFull) continue;
      const isHeldUp = (lane: Lane): boolean =>
        lane.tiers.refs > 0 && lane.isSlow && Math.min(queue.room(this.#slots), queue.roomOf(lane, this.#slots)) === 0;
      const taken = [...queue.lanes.values()].filter(isHeldUp).flatMap(({ host }) => this.#takeRefs(queue.queue, host));
      for (const [partition, some] of groupBy(taken, ({ partition }) => partition)) {
        yield { shard: { queue: queue.queue, partition }, refs: some.flatMap(({ refs }) => refs) };
      }
    }
  }

  /** Takes out every waiting ref, or one queue's. A line comes as a shard with no refs. */
  drain(only?: string): ShardRefs[] {
    const queues = [...this.#queues.values()].filter(({ queue }) => queue === (only ?? queue));
    return queues.flatMap(({ queue, lanes }) =>
      [...lanes.values()].flatMap(({ host, tiers }) => {
        const forgotten = tiers.forgetLines().map((partition) => ({ partition, refs: [] }));
        this.#change(queue, host, () => -forgotten.length);
        return [...this.#takeRefs(queue, host), ...forgotten].map(({ partition, refs }) => ({
          shard: { queue, partition },
          refs,
        }));
      }),
    );
  }

  /** From now on, the queue's tasks start only with permits from there. With none, they need none. */
  limit(name: string, permits: PermitSource | undefined): void {
    this.#queueOf(name).permits = permits;
    this.lookAgain(name);
  }

  demandOf(name: string): Demand {
    const queue = this.#queueOf(name);
    // An idle queue may always ask for one.
    const room = Math.max(queue.room(this.#slots), queue.busySlots === 0 ? 1 : 0);
    return { busy: queue.busySlots, ...queue.firstInDemand(this.#slots, room), hasWork: !queue.isEmpty };
  }

  #takeRefs(queue: string, host: string): Taken[] {
    let taken: Taken[] = [];
    this.#change(queue, host, ({ tiers }) => {
      const { refs } = tiers;
      taken = tiers.takeAllRefs();
      return -refs;
    });
    return taken;
  }

  #queueOf(name: string): QueueLanes {
    const queue = this.#queues.get(name) ?? new QueueLanes(name);
    this.#queues.set(name, queue);
    return queue;
  }

  /** `change` answers by how many refs and lines the lane has grown. */
  #change(name: string, host: string, change: (lane: Lane, queue: QueueLanes) => number): void {
    const queue = this.#queueOf(name);
    const lane = queue.laneOf(host);
    const growth = change(lane, queue);
    queue.size += growth;
    this.#size += growth;
    queue.review(lane);
    this.#review(queue);
  }

  #review(queue: QueueLanes): void {
    if (queue.hasTurns) this.#turns.add(queue);
    if (queue.isEmpty && !queue.permits) this.#queues.delete(queue.queue);
  }
}
