// QStash's queues and flow control keys are groups, with a prefix for each kind.
import { checked, inGroup } from "@belfry/shared/input";
import { changedPaths, type GroupSettings } from "@belfry/shared/model";
import { type Group, readGroup, readQueue, type Store } from "@belfry/shared/store";
import { LRUCache } from "lru-cache";
import type { ApiContext } from "../context.ts";
import { editGroup, setGroupPause } from "../groups/edit.ts";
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

/** After this long, an api sees that another has changed a group. */
const TRUST_FOR_MS = 1000;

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

/** Gives groups the limits that their messages name. Most messages name those that are set already. */
export class GroupLimits {
  readonly #context: ApiContext;
  /** By group: the limits that it was last given, and that work. */
  readonly #latest = new LRUCache<string, [string, Promise<void>]>({ max: 10_000, ttl: TRUST_FOR_MS });

  constructor(context: ApiContext) {
    this.#context = context;
  }

  /** With no `limits`, the group is a queue, which keeps those that it has. */
  ensure(request: Request, group: string, limits: Limits | undefined): Promise<void> {
    const [wish, latest] = [JSON.stringify(limits ?? null), this.#latest.get(group)];
    if (latest?.[0] === wish) return latest[1].catch(() => this.set(request, group, limits));
    const setting = this.set(request, group, limits);
    this.#latest.set(group, [wish, setting]);
    return setting;
  }

  async set({ caller, audit }: Request, group: string, limits: Limits | undefined): Promise<void> {
    const { store, admission } = this.#context;
    const revised = ({ settings }: Group): GroupSettings =>
      limits ? { ...settings, ...limits } : (settings ?? queueLimits(1));
    const stored = await readGroup(store, await ownQueue(store, caller), group);
    const changed = changedPaths(stored.settings ?? {}, revised(stored));
    if (changed.length === 0) return;
    // Settings take memory, so a key that has no room for a task gets none for those.
    const room = await admission.roomFor(caller, 1);
    room.release(0);
    if (room.count === 0) throw room.refusal;
    const { after } = await editGroup(store, QUEUE, group, (before) => ({
      settings: revised(before),
      endpoint: before.endpoint,
    }));
    await audit("group.update", { group, changed, settings: after.settings });
  }

  forget(group: string): void {
    this.#latest.delete(group);
  }
}
