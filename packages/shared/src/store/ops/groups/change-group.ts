import type { Endpoint, GroupSettings, Queue } from "@belfry/shared/model";
import { type Store, shardScript } from "../../runtime/index.ts";
import { sealEndpoint } from "../../secrets/endpoint.ts";
import { storedLimits } from "./limits.ts";
import type { Group } from "./read-groups.ts";

type Outcome = "changed" | "stale-group" | "has-work" | "stale-queue" | "unknown-queue";

const run = shardScript<object, Outcome>("change-group", { acknowledges: true });
/** A full Redis takes no new settings. Its groups can still be paused and resumed. */
const runEvenIfFull = shardScript<object, Outcome>("change-group", { acknowledges: true, flags: "allow-oom" });

/** All that a group has of its own. With no settings, it has the queue's again. */
export type OwnParts = { settings?: GroupSettings; endpoint?: Endpoint };

/** These change nothing unless the group's partition has this very version of the queue. */
export function pauseGroup(store: Store, queue: Queue, group: string, isPaused: boolean): Promise<Outcome> {
  return runEvenIfFull(store, store.keys.shardOf(queue.name, group), { group, isPaused, queueVersion: queue.version });
}

/** It is "stale-group" if the group is no longer as it was read. For an endpoint, the queue must have its key. */
export function changeGroup(
  store: Store,
  queue: Queue,
  before: Pick<Group, "name" | "stamp" | "endpoint">,
  { settings = {}, endpoint }: OwnParts,
): Promise<Outcome> {
  const [oldUrl, url] = [before.endpoint?.target?.url, endpoint?.target?.url];
  // An endpoint is in the list of groups, whatever else it has.
  const own = JSON.stringify({ ...storedLimits(settings), hasTarget: url && true }).replace(/^\{\}$/, "");
  return (own || endpoint ? run : runEvenIfFull)(store, store.keys.shardOf(queue.name, before.name), {
    group: before.name,
    stamp: before.stamp,
    queueVersion: queue.version,
    own,
    endpoint: endpoint ? sealEndpoint(queue, before.name, endpoint) : before.endpoint && "",
    losesTarget: oldUrl !== undefined && url === undefined,
    hasNewUrl: url !== oldUrl,
  });
}
