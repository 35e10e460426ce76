import { coalesce, subscribe } from "@belfry/shared/platform";
import type { Store } from "../store.ts";

type Scores = (number | undefined)[];
type ScoreReader = (set: "pull_due" | "open_counts", queue: string) => Promise<Scores>;

const readers = new WeakMap<Store, ScoreReader>();

/** Reads a queue's score in each partition. Those that are asked for together take one command for each partition. */
function readerOf(store: Store): ScoreReader {
  const { redis, keys } = store;
  async function read(set: string, queues: string[]): Promise<Scores[]> {
    const byPartition = await Promise.all(
      keys.partitions.map((partition) => {
        const key = keys.ofPartition(partition, set);
        return redis.command(key, "zmscore", key, ...queues) as Promise<(Buffer | null)[]>;
      }),
    );
    return queues.map((_, at) => byPartition.map((scores) => (scores[at] === null ? undefined : Number(scores[at]))));
  }
  if (!readers.has(store)) readers.set(store, coalesce({ keyOf: String, maxItems: 1000, run: read }));
  return readers.get(store) as ScoreReader;
}

export async function countOpen(store: Store, queue: string): Promise<number> {
  return (await readerOf(store)("open_counts", queue)).reduce<number>((sum, count = 0) => sum + count, 0);
}

/** For each partition, a time before which none of the pull queue's tasks is due. Infinity is never. */
export async function readPullDue(store: Store, queue: string): Promise<number[]> {
  return (await readerOf(store)("pull_due", queue)).map((atMs) => atMs ?? Number.POSITIVE_INFINITY);
}

/** Hears of each such time that gets earlier. Those before `onJoin` may have been missed. */
export function watchPullDue(
  { redis, keys }: Store,
  hear: (queue: string, partition: number, atMs: number) => void,
  onJoin: () => void,
  signal: AbortSignal,
): Promise<void> {
  const partitions = new Map(keys.partitions.map((partition) => [keys.ofPartition(partition, "pull_due"), partition]));
  const parse = (channel: string, message: string): void => {
    const [atMs, queue = ""] = message.split(" ");
    hear(queue, partitions.get(channel) as number, Number(atMs));
  };
  return subscribe(redis.settings, [...partitions.keys()], parse, signal, onJoin);
}
