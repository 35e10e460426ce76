import { DEFAULT_PRIORITY, type Ref, type Shard, type ShardRefs } from "@belfry/shared/model";
import type { Demand, PermitClient, Permits } from "@belfry/shared/permits";
import { SCRIPT_TASKS } from "@belfry/shared/store";
import { Lane } from "./lane.ts";
import { hostShare, queueRoom, type Slots } from "./share.ts";

/** Few, so that a host's lines in all partitions move at about one pace. */
const TASKS_FROM_A_LINE = 32;
/** Lanes wait in about the order of their tasks, so the oldest of thousands is looked for among the first. */
const LANES_COMPARED = 16;

/** Tasks of one shard, host and priority that start together. */
export interface Batch {
  shard: Shard;
  host: string;
  priority: number;
  /** Empty where the tasks are to come from the host's line. */
  refs: Ref[];
  /** Where they share a request: more that fill it. */
  others?: ShardRefs[];
  tasks: number;
  /** One for each request. */
  slots: number;
  /** For a limited queue. */
  permits?: Permits;
}

/** What lanes need of a limited queue's client. */
export type PermitSource = Pick<PermitClient, "ready" | "take" | "grant">;

/** One queue's lanes, served by priority and then in turn. */
export class QueueLanes {
  readonly queue: string;
  readonly lanes = new Map<string, Lane>();
  /** By priority, the lanes that may have something to start, next to be served first. One that has not drops out. */
  readonly #turns: (Set<Lane> | undefined)[] = [];
  /** While the queue is known to be limited. */
  permits: PermitSource | undefined;
  busySlots = 0;
  /** Further slots, which stand for the memory of large payloads. */
  weight = 0;
  /** Its lanes' refs and lines. */
  size = 0;

  constructor(queue: string) {
    this.queue = queue;
  }

  get isEmpty(): boolean {
    return this.lanes.size === 0 && this.weight === 0;
  }

  get hasTurns(): boolean {
    return this.#turns.some((lanes) => lanes?.size);
  }

  laneOf(host: string): Lane {
    const lane = this.lanes.get(host) ?? new Lane(host);
    this.lanes.set(host, lane);
    return lane;
  }

  /** After any change to a lane. */
  review(lane: Lane): void {
    const priority = lane.tiers.mostUrgent?.priority;
    if (lane.turnsAt && lane.turnsAt !== priority) this.#turns[lane.turnsAt]?.delete(lane);
    if (priority) this.#turns[priority] = (this.#turns[priority] ?? new Set()).add(lane);
    lane.turnsAt = priority;
    if (lane.waiting + lane.busySlots === 0) this.lanes.delete(lane.host);
  }

  room(slots: Slots): number {
    return queueRoom(this.busySlots + this.weight, slots, this.permits?.grant?.isCounted ?? false);
  }

  roomOf(lane: Lane, slots: Slots): number {
    return Math.max(0, hostShare(lane, slots, this.permits?.grant?.isCounted ?? false) - lane.busySlots);
  }

  /** The most urgent tasks whose hosts have room for them: how many slots they could fill, up to `most`, and the oldest. */
  firstInDemand(slots: Slots, most: number): Pick<Demand, "startable" | "priority" | "oldestMs"> {
    const { priority = DEFAULT_PRIORITY, backlog } = this.#nextLane(slots, true)?.tiers.mostUrgent ?? {};
    let count = 0;
    for (const lane of this.#turns[priority] ?? []) {
      if (count >= most) break;
      count += Math.min(lane.urgentlyWaiting, this.roomOf(lane, slots));
    }
    // Parked tasks are the oldest of all.
    return { startable: Math.min(count, most), priority, oldestMs: backlog?.size ? backlog.oldestMs : 0 };
  }

  take(slots: Slots): Batch | undefined {
    const permitted = this.permits?.ready ?? Number.POSITIVE_INFINITY;
    const room = Math.min(this.room(slots), permitted, SCRIPT_TASKS);
    if (room === 0) return undefined;
    // Where permits are too few for all, the oldest go first.
    const isOrdered = permitted < this.size;
    const lane = this.#nextLane(slots, isOrdered);
    if (!lane) return undefined;

    const { tiers, perSlot } = lane;
    const priority = tiers.mostUrgent?.priority as number;
    const most = perSlot > 1 ? perSlot : Math.min(room, this.roomOf(lane, slots));
    const line = tiers.takeLine();
    const parts = line === undefined ? this.#takeRefs(lane, most, isOrdered) : [];
    const { shard, refs } = parts[0] ?? { shard: { queue: this.queue, partition: line as number }, refs: [] };
    const refCount = parts.reduce((sum, part) => sum + part.refs.length, 0);
    const tasks = refCount || Math.min(most, perSlot > 1 ? SCRIPT_TASKS : TASKS_FROM_A_LINE);
    const taken = Math.ceil(tasks / perSlot);
    this.size -= refCount || 1;
    lane.busySlots += taken;
    lane.startingSlots += taken;
    this.busySlots += taken;
    this.#turns[priority]?.delete(lane);
    this.review(lane);
    const permits = this.permits?.take(taken);
    return { shard, host: lane.host, priority, refs, others: parts[1] && parts.slice(1), tasks, slots: taken, permits };
  }

  /** One partition's, unless they share a request. */
  #takeRefs({ tiers, perSlot }: Lane, most: number, isOrdered: boolean): ShardRefs[] {
    const parts: ShardRefs[] = [];
    let left = most;
    do {
      const { partition, refs } = tiers.takeRefs(Math.min(left, SCRIPT_TASKS), isOrdered);
      parts.push({ shard: { queue: this.queue, partition }, refs });
      left -= refs.length;
    } while (perSlot > 1 && left > 0 && tiers.refs > 0);
    return parts;
  }

  #nextLane(slots: Slots, isOrdered: boolean): Lane | undefined {
    const first: Lane[] = [];
    for (const turns of this.#turns) {
      for (const lane of turns ?? []) {
        if (this.roomOf(lane, slots) === 0) turns?.delete(lane);
        else if (first.push(lane) === (isOrdered ? LANES_COMPARED : 1)) break;
      }
      if (first.length > 0) break;
    }
    if (first.length < 2 || first[0]?.tiers.mostUrgent?.lines.size) return first[0];
    const ageOf = ({ tiers }: Lane): number => tiers.mostUrgent?.backlog.oldestMs as number;
    return first.reduce((oldest, lane) => (ageOf(lane) < ageOf(oldest) ? lane : oldest));
  }
}
