import { chunks } from "@belfry/shared/platform";
import { SCRIPT_TASKS, type Store, shardScript } from "../../runtime/index.ts";

const run = shardScript<string[], number>("count-unfinished");

/** The queues' unfinished tasks and schedules. It visits a script's worth of shards at a time, so that deliveries get their turn. */
export async function countUnfinished(store: Store, queues: string[]): Promise<number> {
  const { partitions } = store.keys;
  let total = 0;
  for (const some of chunks(queues, Math.ceil(SCRIPT_TASKS / partitions.length)))
    for (const count of await Promise.all(partitions.map((partition) => run(store, { queue: "", partition }, some))))
      total += count;
  return total;
}
