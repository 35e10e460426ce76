import type { Shard } from "@belfry/shared/model";
import { loadScript, runOnShard, SCRIPT_BYTES, SCRIPT_TASKS } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./requeue.lua", import.meta.url), { acknowledges: false });

/** Answers how many attempts it found interrupted. */
export function requeue(store: Store, shard: Shard, deadLetterTopic: boolean): Promise<number> {
  return runOnShard(store, script, shard, { limit: SCRIPT_TASKS, maxBytes: SCRIPT_BYTES, deadLetterTopic });
}
