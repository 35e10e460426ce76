import type { GroupSettings, Queue } from "@belfry/shared/model";
import { type Store, shardScript } from "../../runtime/index.ts";
import { storedLimits } from "./limits.ts";

type Outcome = "changed" | "stale-queue" | "unknown-queue";

const run = shardScript<object, Outcome>("change-group", { acknowledges: true });
/** A full Redis takes no new settings. Its groups can still be paused and resumed. */
const runEvenIfFull = shardScript<object, Outcome>("change-group", { acknowledges: true, flags: "allow-oom" });

export interface GroupChange {
  /** In place of its own. With none in it, the group has the queue's again. */
  settings?: GroupSettings;
  isPaused?: boolean;
}

/** It changes nothing unless the group's partition has this very version of the queue. */
export function changeGroup(store: Store, queue: Queue, group: string, { settings, isPaused }: GroupChange) {
  const own = settings && JSON.stringify(storedLimits(settings)).replace(/^\{\}$/, "");
  const input = { group, own, isPaused, queueVersion: queue.version };
  return (own ? run : runEvenIfFull)(store, store.keys.shardOf(queue.name, group), input);
}
