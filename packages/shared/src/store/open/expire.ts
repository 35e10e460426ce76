import type { Shard } from "@belfry/shared/model";
import { loadScript, runOnShard, SCRIPT_BYTES } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./expire.lua", import.meta.url), { acknowledges: false });

/** Answers how many tasks it ended. */
export function expireUntaken(store: Store, shard: Shard): Promise<number> {
  return runOnShard(store, script, shard, { maxBytes: SCRIPT_BYTES });
}
