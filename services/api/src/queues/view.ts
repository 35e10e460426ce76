import {
  DEFAULT_LEASE,
  DEFAULT_RETENTION,
  DEFAULT_TIMEOUT,
  type Hold,
  isoTime,
  maskTarget,
  type Queue,
  type QueueSettings,
  retryPolicy,
} from "@belfry/shared/model";
import { type Counts, countTasks, readFlow, type Store } from "@belfry/shared/store";
import type { z } from "zod";
import type * as replies from "../http/replies.ts";
import { type Answer, answer } from "../http/route.ts";

/** Its secrets are not masked. */
export function withDefaults(settings: QueueSettings) {
  return {
    ...settings,
    retry: settings.retry?.delays ? settings.retry : retryPolicy(settings.retry),
    timeout: settings.timeout ?? DEFAULT_TIMEOUT,
    retention: settings.retention ?? DEFAULT_RETENTION,
    lease: settings.lease ?? (settings.pull && DEFAULT_LEASE),
  };
}

export function queueView({ name, createdAtMs, settings, paused = false }: Queue): z.input<typeof replies.queue> {
  return {
    name,
    createdAt: isoTime(createdAtMs),
    paused,
    ...withDefaults(settings),
    target: maskTarget(settings.target),
    onFailure: maskTarget(settings.onFailure),
    onSuccess: maskTarget(settings.onSuccess),
  };
}

function reasonFor(
  { free, parked, linedUp }: Pick<Counts, "free" | "parked" | "linedUp">,
  hold?: Hold,
): Hold | undefined {
  if (hold && (hold !== "consumer" || free.tasks > 0)) return hold;
  if (parked.tasks > 0) return "slots";
  return linedUp.tasks > 0 ? "group" : undefined;
}

export async function countedQueueAnswer(store: Store, queue: Queue, status = 200): Promise<Answer> {
  const [{ counts, schedules, oldestOverdueAtMs, ...late }, { hold, open }] = await Promise.all([
    countTasks(store, queue.name),
    readFlow(store, queue),
  ]);
  return answer(
    {
      ...queueView(queue),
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
