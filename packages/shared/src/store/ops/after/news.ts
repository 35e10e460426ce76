import { type Shard, shardKey } from "@belfry/shared/model";
import { groupBy } from "@belfry/shared/platform";
import { SCRIPT_TASKS, type Store, shardScript, sharedScript } from "../../runtime/index.ts";
import { encodeWaiter, forgetWaiters, type Waiter, waiterIn } from "./waiters.ts";
import type { Ending } from "./watch.ts";

export interface News extends Ending, Waiter {
  watchId: string;
  /** All of the watch's members have ended. Otherwise one has failed. */
  isOver: boolean;
  /** It ends the task, even one that `always` runs. */
  isCycle?: boolean;
}

export type Heard = "woken" | "dead" | "noted" | "later";

type Read = { news: (Omit<News, keyof Waiter> & { entry: string })[]; hasWorked: boolean };

/** It waits for the replicas, so that no task starts after an end which a failover then undoes. */
const runRead = shardScript<object, Read>("read-news", { acknowledges: true });
const runHear = sharedScript<object, Heard[]>("hear", { acknowledges: true });

export const hear = (store: Store, shard: Shard, news: News[], deadLetterTopic: boolean) =>
  runHear(store, shard, { news, deadLetterTopic }, news.length);

/** Some of what a shard's watches have to tell, unless they had nothing to do. It is read again until it has been passed on. */
export async function readNews(store: Store, shard: Shard): Promise<News[] | undefined> {
  const { news, hasWorked } = await runRead(store, shard, { step: SCRIPT_TASKS });
  return hasWorked ? news.map(({ entry, ...rest }) => ({ ...rest, ...waiterIn(entry) })) : undefined;
}

/** Answers, for each of the waiters' shards, what became of them. One that is away holds up no other. */
export function passOn(store: Store, from: Shard, news: News[], deadLetterTopic: boolean): Promise<Heard[]>[] {
  const shardOf = ({ queue, id }: News): Shard => store.keys.shardOf(queue, id);
  return [...groupBy(news, (one) => shardKey(shardOf(one))).values()].map(async (some) => {
    const heard = await hear(store, shardOf(some[0] as News), some, deadLetterTopic);
    const told = some.filter((_, index) => heard[index] !== "later");
    await forgetWaiters(
      store,
      from,
      told.map((one) => ({ watchId: one.watchId, waiter: encodeWaiter(one), staysOn: !one.isOver })),
    );
    return heard;
  });
}
