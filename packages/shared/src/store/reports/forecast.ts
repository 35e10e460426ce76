import { loadScript, runOnShard } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./forecast.lua", import.meta.url), { acknowledges: false });

export async function forecast(
  store: Store,
  queue: string,
  fromMs: number,
  toMs: number,
  stepMs: number,
): Promise<number[]> {
  const input = { from: fromMs, to: toMs, step: stepMs };
  const totals = new Array<number>(Math.ceil((toMs - fromMs) / stepMs)).fill(0);
  // A partition at a time, so that deliveries get their turn in Redis in between.
  for (const shard of store.keys.shardsOf(queue)) {
    const counts = await runOnShard<number[]>(store, script, shard, input);
    for (const [step, count] of counts.entries()) totals[step] = (totals[step] ?? 0) + count;
  }
  return totals;
}
