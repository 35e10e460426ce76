import { changedPaths, DAY_MS, durationMs, type GroupSettings, HOUR_MS } from "@belfry/shared/model";
import { messageOf } from "@belfry/shared/platform";
import { changeGroup, type Group, type GroupPosition, listGroups, readGroup, scheduleIds } from "@belfry/shared/store";
import { LRUCache } from "lru-cache";
import type { ApiContext } from "../context.ts";
import { editGroup } from "../groups/edit.ts";
import { type Limits, queueLimits } from "./groups.ts";
import { ownQueue, QUEUE, type Request } from "./route.ts";

/** After this long, an api sees that another has changed a group. */
const TRUST_FOR_MS = 1000;
/** A flow control key is often one for each user. So with each new one a few others are looked at, and forgotten if idle. */
const SWEEP = { afterNew: 25, groups: 100, idleMs: DAY_MS };

/** Gives groups the limits that their messages name. Most messages name those that are set already. */
export class GroupLimits {
  readonly #context: ApiContext;
  /** By group: the limits that it was last given, and that work. */
  readonly #latest = new LRUCache<string, [string, Promise<void>]>({ max: 10_000, ttl: TRUST_FOR_MS });
  #newKeys = 0;
  #sweptTo: GroupPosition | undefined;

  constructor(context: ApiContext) {
    this.#context = context;
  }

  /** With no `limits`, the group is a queue, which keeps those that it has. */
  ensure(request: Request, group: string, limits: Limits | undefined): Promise<void> {
    const [wish, latest] = [JSON.stringify(limits ?? null), this.#latest.get(group)];
    const usedAtMs = Math.floor(this.#context.store.clock.nowMs() / HOUR_MS) * HOUR_MS;
    const set = (): Promise<void> => this.set(request, group, limits && { ...limits, usedAtMs });
    if (latest?.[0] === wish) return latest[1].catch(set);
    const setting = set();
    this.#latest.set(group, [wish, setting]);
    return setting;
  }

  async set({ caller, audit }: Request, group: string, limits: GroupSettings | undefined): Promise<void> {
    const { store, admission } = this.#context;
    const revised = ({ settings }: Group): GroupSettings =>
      limits ? { ...settings, ...limits } : (settings ?? queueLimits(1));
    const stored = await readGroup(store, await ownQueue(store, caller), group);
    const changed = changedPaths(stored.settings ?? {}, revised(stored));
    if (changed.length === 0) return;
    if (!stored.settings) {
      // Settings take memory, so a key that has no room for a task gets none for those.
      const room = await admission.roomFor(caller, 1);
      room.release(0);
      if (room.count === 0) throw room.refusal;
    }
    const { after } = await editGroup(store, QUEUE, group, (before) => ({
      settings: revised(before),
      endpoint: before.endpoint,
    }));
    // A new key is part of its message, and would crowd all else out of the trail.
    if (limits?.usedAtMs && !stored.settings)
      return ++this.#newKeys % SWEEP.afterNew === 0 ? this.#sweep(caller) : undefined;
    const shown = changed.filter((path) => path !== "usedAtMs");
    if (shown.length > 0)
      await audit("group.update", { group, changed: shown, settings: { ...after.settings, usedAtMs: undefined } });
  }

  forget(group: string): void {
    this.#latest.delete(group);
  }

  /** A message for an idle key changes its `usedAtMs` first, and with that the stamp that this change depends on. */
  async #sweep(caller: Request["caller"]): Promise<void> {
    const { store, log } = this.#context;
    const isIdle = ({ settings: { usedAtMs, rate } = {}, unfinished, pause, endpoint }: Group): boolean =>
      usedAtMs !== undefined &&
      unfinished === 0 &&
      !pause &&
      !endpoint &&
      usedAtMs + HOUR_MS + SWEEP.idleMs + durationMs(rate?.per ?? "0s") < store.clock.nowMs();
    try {
      const queue = await ownQueue(store, caller);
      const { groups, next } = await listGroups(store, queue, SWEEP.groups, this.#sweptTo);
      this.#sweptTo = next;
      const forgetting = groups.filter(isIdle).map(async (group) => {
        const { ids } = await scheduleIds(store, QUEUE, { group: group.name, limit: 1 });
        if (ids.length === 0) await changeGroup(store, queue, group, {});
      });
      await Promise.all(forgetting);
    } catch (error) {
      log.warn(`idle flow control keys are kept for now: ${messageOf(error)}`);
    }
  }
}
