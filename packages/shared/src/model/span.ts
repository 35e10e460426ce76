import { groupOf, ownId } from "./group.ts";
import { scheduleIdOf } from "./schedule/occurrence.ts";
import type { Task } from "./task.ts";

/** What the span of an attempt says about its task. */
export function spanAttributes(
  queue: string,
  task: Task,
  attempt: number,
): Record<string, string | number | undefined> {
  return {
    "belfry.queue": queue,
    "belfry.task.id": ownId(task.id),
    "belfry.group": groupOf(task.id),
    "belfry.schedule.id": scheduleIdOf(ownId(task.id)),
    "belfry.webhook_id": task.webhookId,
    "belfry.attempt": attempt,
  };
}
