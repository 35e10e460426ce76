import type { Shard } from "@belfry/shared/model";
import { loadScript, runOnShard, SCRIPT_TASKS } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./sweep.lua", import.meta.url), { acknowledges: false });

/** One step of clearing a deleted queue's leftovers. */
export async function sweep(store: Store, leftovers: Shard): Promise<void> {
  await runOnShard(store, script, leftovers, { limit: SCRIPT_TASKS });
}
