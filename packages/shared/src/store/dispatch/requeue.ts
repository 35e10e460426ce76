import type { Shard } from "@belfry/shared/model";
import { loadScript, runOnShard, SCRIPT_BYTES, SCRIPT_TASKS } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./requeue.lua", import.meta.url), { acknowledges: false });

/** Answers the ids of the attempts that it found interrupted. */
export async function requeue(store: Store, shard: Shard, deadLetterTopic: boolean): Promise<string[]> {
  const input = { limit: SCRIPT_TASKS, maxBytes: SCRIPT_BYTES, deadLetterTopic };
  return (await runOnShard<Buffer[]>(store, script, shard, input)).map(String);
}
