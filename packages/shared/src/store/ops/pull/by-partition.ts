import { PRIORITIES } from "@belfry/shared/model";
import { coalesce } from "@belfry/shared/platform";
import { command, type Store } from "../../runtime/index.ts";

import { takeTimerOf } from "../upkeep/timers.ts";

type Scores = (number | undefined)[];
type ScoreReader = (set: "pull_due" | "open_counts", queue: string) => Promise<Scores>;

const readers = new WeakMap<Store, ScoreReader>();

/** Reads a queue's score in each partition. Those that are asked for together take one command for each partition. */
function readerOf(store: Store): ScoreReader {
  const { keys } = store;
  async function read(set: string, queues: string[]): Promise<Scores[]> {
    const byPartition = await Promise.all(
      keys.partitions.map((id) => command<(Buffer | null)[]>(store, "zmscore", keys.ofPartition(id, set), ...queues)),
    );
    return queues.map((_, at) => byPartition.map((scores) => (scores[at] === null ? undefined : Number(scores[at]))));
  }
  if (!readers.has(store)) readers.set(store, coalesce({ keyOf: String, maxItems: 1000, run: read }));
  return readers.get(store) as ScoreReader;
}

export async function countOpen(store: Store, queue: string): Promise<number> {
  return (await readerOf(store)("open_counts", queue)).reduce<number>((sum, count = 0) => sum + count, 0);
}

/** For each priority and partition that has one, a time before which none of the pull queue's tasks is due. */
export async function readPullDue(store: Store, queue: string) {
  const times = await Promise.all(
    PRIORITIES.map((priority) => readerOf(store)("pull_due", takeTimerOf(queue, priority))),
  );
  return PRIORITIES.flatMap((priority, at) =>
    (times[at] as Scores).flatMap((atMs, partition) => (atMs === undefined ? [] : { priority, partition, atMs })),
  );
}
