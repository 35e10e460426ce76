import { isoTime, ownId, type Queue, waitingOn } from "@belfry/shared/model";
import { type Group, readRecords, type Store } from "@belfry/shared/store";
import type { z } from "zod";
import type { Caller } from "../access/caller.ts";
import type * as replies from "../http/replies.ts";
import { targetViewer } from "../queues/targets.ts";
import { causeFinder } from "../tasks/causes.ts";

export async function groupViews(
  store: Store,
  { name: queue }: Queue,
  caller: Caller,
  groups: Group[],
): Promise<z.input<typeof replies.group>[]> {
  const [causeOf, show] = [causeFinder(store), targetViewer(caller, queue)];
  const nextTasks = await readRecords(
    store,
    groups.flatMap(({ nextId }) => (nextId ? { queue, id: nextId } : [])),
  );
  return Promise.all(
    groups.map(async ({ name, unfinished, pause, nextId, settings, endpoint, failingSinceMs, open }) => {
      const next = nextId ? nextTasks.shift() : undefined;
      const wait = next && waitingOn(next, store.clock.nowMs(), await causeOf(queue, next));
      return {
        group: name,
        unfinished,
        paused: pause !== undefined,
        pausedBecause: pause === "paused" ? undefined : pause,
        nextTaskId: nextId ? ownId(nextId) : null,
        waitingOn: wait === "group" && open && !pause ? "breaker" : wait,
        heldUntil: next?.staysFirst && next.dueAtMs > store.clock.nowMs() ? isoTime(next.dueAtMs) : undefined,
        failingSince: failingSinceMs === undefined ? undefined : isoTime(failingSinceMs),
        breakerOpenedAt: open && isoTime(open.sinceMs),
        nextProbeAt: open && !pause ? isoTime(open.probeAtMs) : undefined,
        ...settings,
        usedAtMs: undefined,
        target: show(endpoint?.target),
      };
    }),
  );
}
