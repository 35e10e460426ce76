import { DEFAULT_PRIORITY, PRIORITIES, scheduleIdOf } from "@belfry/shared/model";
import { LINES, readList, type Store } from "../../runtime/index.ts";

const ENTRIES_PER_SET = 2000;
const ENDED = ["succeeded", "dead", "cancelled", "expired"];
const byPriority = (set: string): string[] =>
  PRIORITIES.map((one) => (one === DEFAULT_PRIORITY ? set : `${set}_${one}`));
const UNENDED = ["running", ...Object.values(LINES).map(({ list }) => list), ...["claimed", "due"].flatMap(byPriority)];

/** The ids of a schedule's tasks, among those of its shard that ended last or are due first. Up to `count` for each state. */
export async function latestRunIds(store: Store, queue: string, id: string, count: number): Promise<string[]> {
  async function among(set: string, ...range: string[]): Promise<string[]> {
    const key = store.keys.ofShard(store.keys.shardOf(queue, id), set);
    const ids = await readList(store, "zrange", key, ...range, "LIMIT", 0, ENTRIES_PER_SET);
    return ids.filter((taskId) => scheduleIdOf(taskId) === id);
  }
  const lists = await Promise.all([
    ...UNENDED.map(async (set) => (await among(set, "-inf", "+inf", "BYSCORE")).slice(-count)),
    ...ENDED.map(async (set) => (await among(set, "+inf", "-inf", "BYSCORE", "REV")).slice(0, count)),
  ]);
  return lists.flat();
}
