import {
  DEFAULT_LEASE,
  DEFAULT_RETENTION,
  DEFAULT_TIMEOUT,
  formatDuration,
  type Hold,
  isoTime,
  limits,
  type Queue,
  type QueueSettings,
  retryPolicy,
} from "@belfry/shared/model";
import { type Counts, countTasks, readFlow, type Store } from "@belfry/shared/store";
import type { z } from "zod";
import type { Caller } from "../access/caller.ts";
import type * as replies from "../http/replies.ts";
import { type Answer, answer } from "../http/route.ts";
import { targetViewer } from "./targets.ts";

/** Its secrets are not masked. */
export function withDefaults(settings: QueueSettings) {
  return {
    ...settings,
    retry: settings.retry?.delays ? settings.retry : retryPolicy(settings.retry),
    timeout: settings.timeout ?? (settings.pull ? formatDuration(limits.openMs) : DEFAULT_TIMEOUT),
    retention: settings.retention ?? DEFAULT_RETENTION,
    lease: settings.lease ?? (settings.pull && DEFAULT_LEASE),
  };
}

export function queueView(
  { name, createdAtMs, settings, paused = false }: Queue,
  caller: Caller,
): z.input<typeof replies.queue> {
  const show = targetViewer(caller, name);
  return {
    name,
    createdAt: isoTime(createdAtMs),
    paused,
    ...withDefaults(settings),
    target: show(settings.target),
    onFailure: show(settings.onFailure),
    onSuccess: show(settings.onSuccess),
  };
}

function reasonFor({ free, slots, group }: Counts["late"], hold?: Hold): Hold | undefined {
  if (hold && (hold !== "consumer" || free.tasks > 0)) return hold;
  if (slots.tasks > 0) return "slots";
  return group.tasks > 0 ? "group" : undefined;
}

export async function countedQueueAnswer(store: Store, queue: Queue, caller: Caller, status = 200): Promise<Answer> {
  const [{ counts, schedules, oldestOverdueAtMs, late }, { hold, open }] = await Promise.all([
    countTasks(store, queue.name),
    readFlow(store, queue),
  ]);
  return answer(
    {
      ...queueView(queue, caller),
      counts,
      schedules,
      oldestOverdueAt: oldestOverdueAtMs === undefined ? null : isoTime(oldestOverdueAtMs),
      waitingOn: counts.overdue > 0 ? reasonFor(late, hold) : undefined,
      breakerOpenedAt: open && isoTime(open.sinceMs),
      nextProbeAt: open && isoTime(open.probeAtMs),
    },
    status,
  );
}
