import { chunks } from "@belfry/shared/platform";
import { SCRIPT_TASKS } from "../lib/script.ts";
import { loadSharedScript } from "../lib/shared-script.ts";
import type { Store } from "../store.ts";

const countSteps = loadSharedScript(new URL("./forecast.lua", import.meta.url), { acknowledges: false });

export async function forecast(
  store: Store,
  queue: string,
  fromMs: number,
  toMs: number,
  stepMs: number,
): Promise<number[]> {
  const input = { from: fromMs, to: toMs, step: stepMs };
  const totals = new Array<number>(Math.ceil((toMs - fromMs) / stepMs)).fill(0);
  // A few partitions at a time, so that deliveries get their turn in Redis in between.
  for (const shards of chunks(store.keys.shardsOf(queue), Math.ceil(SCRIPT_TASKS / totals.length))) {
    for (const counts of await Promise.all(
      shards.map((shard) => countSteps<number[]>(store, shard, input, totals.length)),
    ))
      for (const [step, count] of counts.entries()) totals[step] = (totals[step] ?? 0) + count;
  }
  return totals;
}
