// QStash's queues and flow control keys are groups, with a prefix for each kind.
import { checked, inGroup } from "@belfry/shared/input";
import type { GroupSettings } from "@belfry/shared/model";
import { type Group, readGroup, readQueue, type Store } from "@belfry/shared/store";
import { setGroupPause } from "../groups/edit.ts";
import { notFound, ownQueue, QUEUE, type Request } from "./route.ts";

export const QUEUE_PREFIX = "queue:";
export const FLOW_PREFIX = "flow:";

const groupNamed = (group: string): string => checked(inGroup, { group }).group as string;
export const queueGroup = (name: string): string => groupNamed(QUEUE_PREFIX + name);
export const flowGroup = (key: string): string => groupNamed(FLOW_PREFIX + key);
export const nameIn = (group: string | undefined, prefix: string): string | undefined =>
  group?.startsWith(prefix) ? group.slice(prefix.length) : undefined;

export type Limits = Pick<GroupSettings, "concurrency" | "ordered" | "rate">;

export const queueLimits = (concurrency: number): Limits => ({ concurrency, ordered: concurrency === 1 });

export async function existingGroup(store: Store, group: string): Promise<Group & { createdAtMs: number }> {
  const queue = await readQueue(store, QUEUE);
  const found = queue && (await readGroup(store, queue, group));
  if (found && (found.settings || found.unfinished > 0 || found.pause))
    return { ...found, createdAtMs: queue.createdAtMs };
  throw notFound(group.startsWith(QUEUE_PREFIX) ? "Queue" : "Flow control key", group.slice(group.indexOf(":") + 1));
}

export async function setPause(
  store: Store,
  { caller, audit }: Request,
  group: string,
  isPaused: boolean,
): Promise<void> {
  await ownQueue(store, caller);
  await setGroupPause(store, QUEUE, group, isPaused);
  await audit(isPaused ? "group.pause" : "group.resume", { group });
}
