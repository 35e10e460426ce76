import type { Schedule } from "@belfry/shared/model";
import { loadScript, runOnShard } from "../lib/script.ts";
import type { Store } from "../store.ts";
import { encodeOccurrence } from "./save.ts";

const script = loadScript(new URL("./backfill.lua", import.meta.url), { acknowledges: true });

/** Creates the schedule's tasks for these times, unless they are stored. Answers how many it created. */
export function createOccurrences(
  store: Store,
  queue: string,
  { id, expiresAfterMs }: Schedule,
  runAtMs: number[],
): Promise<number> {
  const occurrences = runAtMs.map((atMs) => encodeOccurrence(queue, id, atMs));
  return runOnShard(store, script, store.keys.shardOf(queue, id), { id, expiresAfterMs, occurrences });
}
