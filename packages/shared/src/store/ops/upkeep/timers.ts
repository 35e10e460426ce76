import { DEFAULT_PRIORITY, isLeftovers } from "@belfry/shared/model";
import { chunks, subscribe } from "@belfry/shared/platform";
import { command, readList, type Store, shardScript } from "../../runtime/index.ts";

/** As timers.lua names them. `tasks`, `sweep` and the default priority's `take` have no more than their queue's name. */
const KINDS = ["republish", "parked", "groups", "regroup", "expiry", "schedules", "hours", "watches"] as const;
const NAMED_KINDS = new RegExp(`^(.*):(?:(${KINDS.join("|")})|take_(\\d))$`);

export type TimerKind = "tasks" | "sweep" | (typeof KINDS)[number];

/** When one of a partition's shards next needs the poller, and what for. */
export interface Timer {
  name: string;
  queue: string;
  kind: TimerKind;
  /** Of a pull queue's tasks. */
  priority: number;
  atMs: number;
}

export function timerNamed(name: string): Omit<Timer, "atMs"> {
  const [, queue = name, kind = isLeftovers(name) ? "sweep" : "tasks", priority] = NAMED_KINDS.exec(name) ?? [];
  return { name, queue, kind: kind as TimerKind, priority: Number(priority ?? DEFAULT_PRIORITY) };
}

export const takeTimerOf = (queue: string, priority: number): string =>
  priority === DEFAULT_PRIORITY ? queue : `${queue}:take_${priority}`;

/** Earliest first. */
export async function readTimers(store: Store, partition: number, count: number, skip = 0): Promise<Timer[]> {
  const key = store.keys.ofPartition(partition, "timers");
  const flat = await readList(store, "zrange", key, skip, skip + count - 1, "WITHSCORES");
  return chunks(flat, 2).map(([name = "", atMs]) => ({ ...timerNamed(name), atMs: Number(atMs) }));
}

/** Infinity is never. */
export async function readTimer(store: Store, partition: number, name: string): Promise<number> {
  const atMs = await command(store, "zscore", store.keys.ofPartition(partition, "timers"), name);
  return Number(atMs ?? Number.POSITIVE_INFINITY);
}

/** How long a timer rests after its work has failed. */
export const PUT_OFF_MS = 1000;

const putOff = shardScript<{ name: string; forMs: number }>("put-off");

export const putOffTimer = (store: Store, partition: number, name: string): Promise<void> =>
  putOff(store, { queue: "", partition }, { name, forMs: PUT_OFF_MS });

/** Hears of an index's timers as they get earlier: of `timers`, only near ones. Those before `onJoin` may have been missed. */
export function watchTimers(
  { redis, keys }: Store,
  index: "timers" | "pull_due",
  hear: (partition: number, timer: Timer) => void,
  signal: AbortSignal,
  onJoin?: () => void,
): Promise<void> {
  const channels = keys.partitions.map((partition) => keys.ofPartition(partition, index));
  const parse = (channel: string, message: string): void => {
    const [atMs, name] = message.split(" ");
    if (name) hear(channels.indexOf(channel), { ...timerNamed(name), atMs: Number(atMs) });
  };
  return subscribe(redis.settings, channels, parse, signal, onJoin);
}
