import type { Shard } from "@belfry/shared/model";
import { subscribe } from "@belfry/shared/platform";
import type { Store } from "../store.ts";

/** A queue, and the next moment at which it needs the poller. */
export interface Visit {
  queue: string;
  atMs: number;
}

/** A partition's next visits, earliest first. They are stored as `heads`. */
export async function readVisits({ redis, keys }: Store, partition: number, count: number, skip = 0): Promise<Visit[]> {
  const key = keys.ofPartition(partition, "heads");
  const flat = (await redis.command(key, "zrange", key, skip, skip + count - 1, "WITHSCORES")) as Buffer[];
  return Array.from({ length: flat.length / 2 }, (_, n) => ({
    queue: `${flat[2 * n]}`,
    atMs: Number(flat[2 * n + 1]),
  }));
}

/** Infinity is never. */
export async function readVisitTime({ redis, keys }: Store, shard: Shard): Promise<number> {
  const key = keys.ofShard(shard, "heads");
  return Number((await redis.command(key, "zscore", key, shard.queue)) ?? Number.POSITIVE_INFINITY);
}

/** How long a shard rests after a visit that failed. */
export const PUT_OFF_MS = 1000;

export async function putOffVisit({ redis, keys, clock }: Store, shard: Shard): Promise<void> {
  await redis.commandEvenIfFull(
    keys.ofShard(shard, "heads"),
    "zadd",
    "XX",
    Math.ceil(clock.nowMs() + PUT_OFF_MS),
    shard.queue,
  );
}

/** Hears of visits that scripts have asked for within the next second or so. */
export function watchVisits(
  { redis, keys }: Store,
  hear: (partition: number, visit: Visit) => void,
  signal: AbortSignal,
): Promise<void> {
  const partitions = new Map(keys.partitions.map((partition) => [keys.ofPartition(partition, "heads"), partition]));
  const parse = (channel: string, message: string): void => {
    const [atMs, queue] = message.split(" ");
    const partition = partitions.get(channel);
    if (partition !== undefined && queue) hear(partition, { queue, atMs: Number(atMs) });
  };
  return subscribe(redis.settings, [...partitions.keys()], parse, signal);
}
