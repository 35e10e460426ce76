import { type Duration, type Hold, isLeftovers, parentOf, type Shard, schedulesOf } from "@belfry/shared/model";
import { chunks, groupBy } from "@belfry/shared/platform";
import { readList, type Store, sharedScript } from "../../runtime/index.ts";
import { readFlow } from "../limits/holds.ts";
import { readQueue } from "../queues/document.ts";
import { PUT_OFF_MS, timerNamed } from "../upkeep/timers.ts";
import { type Counts, countShards, type Late } from "./counts.ts";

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
  /** For queues in which a task has expired lately: when the last one did. */
  expiredAtMs: Map<string, number>;
}

type Suspects = Pick<Census, "isPartial" | "isDeadPartial"> & { names: string[]; dead: string[]; expired: string[] };

const findSuspects = sharedScript<{ putOffMs: number }, Suspects>("suspects");

async function overdueOf(store: Store, name: string, { counts, oldestOverdueAtMs, late }: Counts): Promise<Overdue[]> {
  if (counts.overdue === 0) return [];
  const queue = parentOf(name) === name ? await readQueue(store, name) : undefined;
  const hold = store.isPaused ? "paused" : queue && (await readFlow(store, queue)).hold;
  const entry = ({ tasks, oldestAtMs }: Late, why: Hold | undefined): Overdue[] =>
    oldestAtMs === undefined
      ? []
      : [{ queue: name, hold: why, expiresAfter: queue?.settings.expiresAfter, tasks, oldestAtMs }];
  if (hold && hold !== "consumer") return entry({ tasks: counts.overdue, oldestAtMs: oldestOverdueAtMs }, hold);
  return Object.entries(late).flatMap(([waitsOn, some]) => entry(some, waitsOn === "free" ? hold : (waitsOn as Hold)));
}

async function schedulesIn(store: Store, name: string, shards: Shard[]): Promise<Overdue[]> {
  const keys = shards.map((shard) => store.keys.ofShard(shard, "upcoming"));
  const firsts = await Promise.all(keys.map((key) => readList(store, "zrange", key, 0, 0, "WITHSCORES")));
  const oldestAtMs = Math.min(...firsts.flatMap(([, atMs]) => atMs ?? []).map(Number));
  return oldestAtMs < store.clock.nowMs() ? [{ queue: name, tasks: 0, oldestAtMs }] : [];
}

/** What is overdue or dead in the whole store. Its cost follows the queues that have work, and is bounded. */
export async function takeCensus(store: Store): Promise<Census> {
  const found = await Promise.all(
    store.keys.shardsOf("").map((one) => findSuspects(store, one, { putOffMs: PUT_OFF_MS })),
  );
  const suspects = found
    .flatMap(({ names }, partition) => names.map((name) => ({ ...timerNamed(name), partition })))
    .filter(({ queue }) => !isLeftovers(queue));
  const byQueue = groupBy(suspects, ({ queue, kind }) => (kind === "schedules" ? schedulesOf(queue) : queue));
  async function look([name, some]: [string, typeof suspects]): Promise<Overdue[]> {
    const shards = [...new Map(some.map((one) => [one.partition, one])).values()];
    if (some[0]?.kind === "schedules") return schedulesIn(store, name, shards);
    return overdueOf(store, name, await countShards(store, shards));
  }
  const overdue: Overdue[] = [];
  // A few queues at a time, so that deliveries get their turn in Redis in between.
  for (const some of chunks([...byQueue], QUEUES_AT_ONCE)) overdue.push(...(await Promise.all(some.map(look))).flat());
  const deadByQueue = new Map<string, number>();
  for (const [queue = "", count] of found.flatMap(({ dead }) => chunks(dead, 2)))
    deadByQueue.set(queue, (deadByQueue.get(queue) ?? 0) + Number(count));
  const dead = deadByQueue.get("") ?? 0;
  deadByQueue.delete("");
  const isDeadPartial = found.some((partition) => partition.isDeadPartial);
  const expiredAtMs = new Map<string, number>();
  for (const [queue = "", atMs] of found.flatMap(({ expired }) => chunks(expired, 2)))
    expiredAtMs.set(queue, Math.max(expiredAtMs.get(queue) ?? 0, Number(atMs)));
  return {
    overdue,
    dead,
    deadByQueue,
    expiredAtMs,
    isDeadPartial,
    isPartial: found.some(({ isPartial }) => isPartial),
  };
}

/** The same for up to `QUEUES_AT_ONCE` queues, from all of their shards and not from a sample. */
export async function takeCensusOf(store: Store, names: string[]): Promise<Omit<Census, "expiredAtMs">> {
  const census: Omit<Census, "expiredAtMs"> = {
    overdue: [],
    dead: 0,
    deadByQueue: new Map(),
    isPartial: false,
    isDeadPartial: false,
  };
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
