import type { Shard } from "@belfry/shared/model";
import { loadScript, runOnShard } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./tend-groups.lua", import.meta.url), { acknowledges: false });

/** Answers how many groups it looked at. No lease counts as lapsed before `tidyFromMs`. */
export function tendGroups(store: Store, shard: Shard, tidyFromMs?: number): Promise<number> {
  return runOnShard(store, script, shard, { tidyFromMs });
}
