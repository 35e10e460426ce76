import { type Shard, shardKey } from "@belfry/shared/model";
import { groupBy } from "@belfry/shared/platform";
import { command, SCRIPT_TASKS, type Store, shardScript, sharedScript } from "../../runtime/index.ts";
import type { TaskName } from "../tasks/read.ts";
import { type Waiter, waiterIn } from "./waiters.ts";
import type { Ending } from "./watch.ts";

type News = Ending & { watchId: string /** It ends the task, even one that `always` runs. */; isCycle?: boolean };
type Outcome = "woken" | "dead" | "noted" | "later";

/** It waits for the replicas, so that no task starts after an end which a failover then undoes. */
const runRead = shardScript<object, { news: (News & { entry: string })[]; hasWorked: boolean }>("read-news", {
  acknowledges: true,
});
const runHear = sharedScript<object, Outcome[]>("hear", { acknowledges: true });

export const hear = (store: Store, shard: Shard, news: (News & Waiter)[], deadLetterTopic: boolean) =>
  runHear(store, shard, { news, deadLetterTopic }, news.length);

/** One step of telling a shard's waiters of their members' ends. Answers what became of each, unless it had nothing to do. */
export async function passOnNews(
  store: Store,
  shard: Shard,
  deadLetterTopic: boolean,
): Promise<(TaskName & { outcome: Outcome })[] | undefined> {
  const { news, hasWorked } = await runRead(store, shard, { step: SCRIPT_TASKS });
  const addressed = news.map((one) => ({ ...one, ...waiterIn(one.entry) }));
  const shardOf = ({ queue, id }: TaskName): Shard => store.keys.shardOf(queue, id);
  // A shard that is away holds up no other. Its news is read again.
  const telling = [...groupBy(addressed, (one) => shardKey(shardOf(one))).values()].map(async (some) => {
    const outcomes = await hear(store, shardOf(some[0] as TaskName), some, deadLetterTopic);
    return some.map((one, index) => ({ ...one, outcome: outcomes[index] as Outcome }));
  });
  const settled = await Promise.allSettled(telling);
  const told = settled.flatMap((one) => (one.status === "fulfilled" ? one.value : []));
  const done = told.flatMap(({ outcome, entry }) => (outcome === "later" ? [] : entry));
  if (done.length > 0) await command(store, "zrem", store.keys.ofShard(shard, "watch_index"), ...done);
  await Promise.all(telling);
  return hasWorked ? told : undefined;
}
