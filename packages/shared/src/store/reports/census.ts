import {
  type Duration,
  type Hold,
  isExpiry,
  isGroupTimers,
  isLeftovers,
  isReminders,
  isSchedules,
  parentOf,
  type Shard,
} from "@belfry/shared/model";
import { chunks, groupBy } from "@belfry/shared/platform";
import { PUT_OFF_MS } from "../dispatch/visits.ts";
import { readFlow } from "../flow/holds.ts";
import { readQueue } from "../queues/document.ts";
import type { Store } from "../store.ts";
import { type Counts, countShards, type Late } from "./counts.ts";

/** The most queues that are taken from each of a partition's lists. */
const QUEUES_PER_LIST = 32;
export const QUEUES_AT_ONCE = 16;

export interface Overdue {
  /** Or one of its side queues. */
  queue: string;
  hold?: Hold;
  /** The queue's. No task is overdue for longer, however far behind it is. */
  expiresAfter?: Duration;
  tasks: number;
  oldestAtMs: number;
}

export interface Census {
  overdue: Overdue[];
  /** A list was longer than what was read of it, so `overdue` may lack some. */
  isPartial: boolean;
  dead: number;
  /** For the queues that have most. */
  deadByQueue: Map<string, number>;
  isDeadPartial: boolean;
}

/** A shard with overdue work has a visit that is due or was put off, claims, lines, lined-up or untaken tasks, or is paused. So no other queue is looked at. */
async function suspectsIn({ redis, keys, clock }: Store, partition: number) {
  const read = async (list: string, command: string, ...args: (string | number)[]): Promise<string[]> => {
    const key = keys.ofPartition(partition, list);
    return ((await redis.command(key, command, key, ...args)) as Buffer[]).map(String);
  };
  const scored = (flat: string[]): [string, number][] =>
    chunks(flat, 2).map(([name, score]) => [name as string, Number(score)]);
  const [visits, claiming, parking, linedUp, untaken, paused, held, dead] = await Promise.all([
    read(
      "heads",
      "zrange",
      "-inf",
      Math.ceil(clock.nowMs() + PUT_OFF_MS),
      "BYSCORE",
      "LIMIT",
      0,
      QUEUES_PER_LIST,
      "WITHSCORES",
    ).then(scored),
    read("windows", "hrandfield", QUEUES_PER_LIST),
    read("parking", "hrandfield", QUEUES_PER_LIST),
    read("lined_up_from", "zrange", "-inf", Math.floor(clock.nowMs()), "BYSCORE", "LIMIT", 0, QUEUES_PER_LIST),
    read("pull_due", "zrange", "-inf", Math.floor(clock.nowMs()), "BYSCORE", "LIMIT", 0, QUEUES_PER_LIST),
    read("paused", "srandmember", QUEUES_PER_LIST),
    read("held", "zrange", 0, QUEUES_PER_LIST - 1),
    read("dead_counts", "zrange", 0, QUEUES_PER_LIST, "REV", "WITHSCORES").then(scored),
  ]);
  const lists = [visits.map(([queue]) => queue), claiming, parking, linedUp, untaken, paused, held];
  return {
    shards: [...new Set(lists.flat())]
      .filter((queue) => !isLeftovers(queue) && !isReminders(queue) && !isGroupTimers(queue) && !isExpiry(queue))
      .map((queue): Shard => ({ queue, partition })),
    isPartial: lists.some((list) => list.length === QUEUES_PER_LIST),
    dead,
  };
}

async function overdueIn(store: Store, name: string, shards: Shard[]): Promise<Overdue[]> {
  return overdueOf(store, name, await countShards(store, shards));
}

async function overdueOf(
  store: Store,
  name: string,
  { counts, oldestOverdueAtMs, free, parked, linedUp }: Counts,
): Promise<Overdue[]> {
  if (counts.overdue === 0) return [];
  const queue = parentOf(name) === name ? await readQueue(store, name) : undefined;
  const hold = store.isPaused ? "paused" : queue && (await readFlow(store, queue)).hold;
  const entry = ({ tasks, oldestAtMs }: Late, why: Hold | undefined): Overdue[] =>
    oldestAtMs === undefined
      ? []
      : [{ queue: name, hold: why, expiresAfter: queue?.settings.expiresAfter, tasks, oldestAtMs }];
  if (hold && hold !== "consumer") return entry({ tasks: counts.overdue, oldestAtMs: oldestOverdueAtMs }, hold);
  return [...entry(parked, "slots"), ...entry(linedUp, "group"), ...entry(free, hold)];
}

async function schedulesIn({ redis, keys, clock }: Store, name: string, shards: Shard[]): Promise<Overdue[]> {
  const firsts = await Promise.all(
    shards.map(async ({ partition }) => {
      const key = keys.ofShard({ queue: parentOf(name), partition }, "upcoming");
      return ((await redis.command(key, "zrange", key, 0, 0, "WITHSCORES")) as Buffer[])[1] ?? [];
    }),
  );
  const oldestAtMs = Math.min(...firsts.flat().map(Number));
  return oldestAtMs < clock.nowMs() ? [{ queue: name, tasks: 0, oldestAtMs }] : [];
}

/** What is overdue or dead in the whole store. Its cost follows the queues that have work, and is bounded. */
export async function takeCensus(store: Store): Promise<Census> {
  const found = await Promise.all(store.keys.partitions.map((partition) => suspectsIn(store, partition)));
  const overdue: Overdue[] = [];
  const shardsByQueue = groupBy(
    found.flatMap(({ shards }) => shards),
    ({ queue }) => queue,
  );
  // A few queues at a time, so that deliveries get their turn in Redis in between.
  for (const some of chunks([...shardsByQueue], QUEUES_AT_ONCE)) {
    const each = some.map(([queue, shards]) => (isSchedules(queue) ? schedulesIn : overdueIn)(store, queue, shards));
    overdue.push(...(await Promise.all(each)).flat());
  }
  const deadByQueue = new Map<string, number>();
  for (const [queue, count] of found.flatMap(({ dead }) => dead))
    deadByQueue.set(queue, (deadByQueue.get(queue) ?? 0) + count);
  const dead = deadByQueue.get("") ?? 0;
  deadByQueue.delete("");
  const isDeadPartial = found.some((partition) => partition.dead.length > QUEUES_PER_LIST);
  return { overdue, dead, deadByQueue, isDeadPartial, isPartial: found.some(({ isPartial }) => isPartial) };
}

/** The same for up to `QUEUES_AT_ONCE` queues, from all of their shards and not from a sample. */
export async function takeCensusOf(store: Store, names: string[]): Promise<Census> {
  const census: Census = { overdue: [], dead: 0, deadByQueue: new Map(), isPartial: false, isDeadPartial: false };
  await Promise.all(
    names.map(async (queue) => {
      const shards = store.keys.shardsOf(queue);
      const [counted, schedules] = await Promise.all([countShards(store, shards), schedulesIn(store, queue, shards)]);
      census.overdue.push(...(await overdueOf(store, queue, counted)), ...schedules);
      census.dead += counted.counts.dead;
      if (counted.counts.dead > 0) census.deadByQueue.set(queue, counted.counts.dead);
    }),
  );
  return census;
}
