import { chunks } from "@belfry/shared/platform";
import { SCRIPT_TASKS, type Store, sharedScript } from "../../runtime/index.ts";

const countSteps = sharedScript<{ from: number; to: number; step: number }, number[]>("forecast");

export async function forecast(store: Store, queue: string, from: number, to: number, step: number): Promise<number[]> {
  const totals = new Array<number>(Math.ceil((to - from) / step)).fill(0);
  // A few partitions at a time, so that deliveries get their turn in Redis in between.
  for (const shards of chunks(store.keys.shardsOf(queue), Math.ceil(SCRIPT_TASKS / totals.length))) {
    const all = await Promise.all(shards.map((shard) => countSteps(store, shard, { from, to, step }, totals.length)));
    for (const counts of all)
      for (const [index, count] of counts.entries()) totals[index] = (totals[index] ?? 0) + count;
  }
  return totals;
}
