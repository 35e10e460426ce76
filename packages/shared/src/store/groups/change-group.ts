import type { GroupSettings, Queue } from "@belfry/shared/model";
import { loadScript, runOnShard } from "../lib/script.ts";
import type { Store } from "../store.ts";
import { storedLimits } from "./limits.ts";

const file = new URL("./change-group.lua", import.meta.url);
const script = loadScript(file, { acknowledges: true });
/** A full Redis takes no new settings. Its groups can still be paused and resumed. */
const evenIfFull = loadScript(file, { acknowledges: true, flags: "allow-oom" });

export interface GroupChange {
  /** In place of its own. With none in it, the group has the queue's again. */
  settings?: GroupSettings;
  isPaused?: boolean;
}

/** It changes nothing unless the group's partition has this very version of the queue. */
export async function changeGroup(
  store: Store,
  queue: Queue,
  group: string,
  { settings, isPaused }: GroupChange,
): Promise<"changed" | "stale-queue" | "unknown-queue"> {
  const own = settings && JSON.stringify(storedLimits(settings)).replace(/^\{\}$/, "");
  const input = { group, own, isPaused, queueVersion: queue.version, needsCopy: true };
  const reply = await runOnShard<Buffer>(
    store,
    own ? script : evenIfFull,
    store.keys.shardOf(queue.name, group),
    input,
  );
  return String(reply) as "changed" | "stale-queue" | "unknown-queue";
}
