import type { Shard } from "@belfry/shared/model";
import { loadScript, runOnShard, SCRIPT_TASKS } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./trim.lua", import.meta.url), { acknowledges: false });

/** Answers how many tasks it erased. `earlyToMs` is for a store that is close to full: see trim.lua. */
export function trim(store: Store, shard: Shard, earlyToMs?: number): Promise<number> {
  return runOnShard(store, script, shard, { limit: SCRIPT_TASKS, earlyToMs });
}
