import type { Ref, Shard } from "@belfry/shared/model";
import type { PermitClient, Permits } from "@belfry/shared/permits";
import { SCRIPT_TASKS } from "@belfry/shared/store";
import { Lane } from "./lane.ts";
import { hostShare, queueRoom, type Slots } from "./share.ts";

/** Few, so that a host's lines in all partitions move at about one pace. */
const TASKS_FROM_A_LINE = 32;
/** Lanes wait in about the order of their tasks, so the oldest of thousands is looked for among the first. */
const LANES_COMPARED = 16;

/** Tasks of one shard and host that start together. */
export interface Batch {
  shard: Shard;
  host: string;
  /** Empty where the tasks are to come from the host's line. */
  refs: Ref[];
  /** One for each task. */
  slots: number;
  /** For a limited queue. */
  permits?: Permits;
}

/** What lanes need of a limited queue's client. */
export type PermitSource = Pick<PermitClient, "ready" | "take" | "grant">;

/** One queue's lanes, served in turn. */
export class QueueLanes {
  readonly queue: string;
  readonly lanes = new Map<string, Lane>();
  /** The lanes that may have something to start, next to be served first. One that has not drops out. */
  readonly turns = new Set<Lane>();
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

  laneOf(host: string): Lane {
    const lane = this.lanes.get(host) ?? new Lane(host);
    this.lanes.set(host, lane);
    return lane;
  }

  /** After any change to a lane. */
  review(lane: Lane): void {
    if (lane.waiting > 0) this.turns.add(lane);
    else this.turns.delete(lane);
    if (lane.waiting + lane.busySlots === 0) this.lanes.delete(lane.host);
  }

  room(slots: Slots): number {
    return queueRoom(this.busySlots + this.weight, slots, this.permits?.grant?.isCounted ?? false);
  }

  roomOf(lane: Lane, slots: Slots): number {
    return Math.max(0, hostShare(lane, slots, this.permits?.grant?.isCounted ?? false) - lane.busySlots);
  }

  /** How many tasks are here whose hosts have room for them, up to `most`. */
  startable(slots: Slots, most: number): number {
    let count = 0;
    for (const lane of this.turns) {
      if (count >= most) break;
      count += Math.min(lane.waiting, this.roomOf(lane, slots));
    }
    return Math.min(count, most);
  }

  /** 0 where only parked tasks are left, which are the oldest of all. */
  oldestMs(slots: Slots): number {
    const lane = this.#nextLane(slots, true);
    return lane?.backlog.size ? lane.backlog.oldestMs : 0;
  }

  take(slots: Slots): Batch | undefined {
    const permitted = this.permits?.ready ?? Number.POSITIVE_INFINITY;
    const room = Math.min(this.room(slots), permitted, SCRIPT_TASKS);
    if (room === 0) return undefined;
    // Where permits are too few for all, the oldest go first.
    const isOrdered = permitted < this.size;
    const lane = this.#nextLane(slots, isOrdered);
    if (!lane) return undefined;

    const most = Math.min(room, this.roomOf(lane, slots));
    const line = lane.takeLine();
    const { partition, refs } =
      line !== undefined
        ? { partition: line, refs: [] }
        : isOrdered
          ? lane.backlog.takeOldest(most)
          : lane.backlog.takeInTurn(most);
    const taken = refs.length || Math.min(most, TASKS_FROM_A_LINE);
    this.size -= refs.length || 1;
    lane.busySlots += taken;
    lane.startingSlots += taken;
    this.busySlots += taken;
    this.turns.delete(lane);
    this.review(lane);
    const shard = { queue: this.queue, partition };
    return { shard, host: lane.host, refs, slots: taken, permits: this.permits?.take(taken) };
  }

  #nextLane(slots: Slots, isOrdered: boolean): Lane | undefined {
    const first: Lane[] = [];
    for (const lane of this.turns) {
      if (this.roomOf(lane, slots) === 0) this.turns.delete(lane);
      else if (first.push(lane) === (isOrdered ? LANES_COMPARED : 1)) break;
    }
    if (first.length < 2 || first[0]?.lines.size) return first[0];
    return first.reduce((oldest, lane) => (lane.backlog.oldestMs < oldest.backlog.oldestMs ? lane : oldest));
  }
}
