import { groupOf, ownId } from "./group.ts";
import { scheduleIdOf } from "./schedule/occurrence.ts";
import type { Target, Task } from "./task.ts";

/** What the span of a delivery says about its target. Of a URL it has only the origin, since the rest may be a secret. */
export function targetAttributes(target: Target | undefined): Record<string, string | number> {
  if (!target) return {};
  if ("topic" in target)
    return {
      "messaging.system": "kafka",
      "messaging.operation.name": "send",
      "messaging.operation.type": "send",
      "messaging.destination.name": target.topic,
    };
  const { origin, hostname, port, protocol } = new URL(target.url);
  return {
    "http.request.method": target.method ?? "POST",
    "url.full": `${origin}/`,
    "server.address": hostname.replace(/^\[|\]$/g, ""),
    "server.port": Number(port || (protocol === "https:" ? 443 : 80)),
  };
}

/** What the span of an attempt says about its task. */
export function spanAttributes(
  queue: string,
  task: Task,
  attempt: number,
): Record<string, string | number | undefined> {
  return {
    "messaging.system": "belfry",
    "messaging.operation.name": "process",
    "messaging.operation.type": "process",
    "messaging.destination.name": queue,
    "messaging.message.id": task.webhookId,
    "belfry.queue": queue,
    "belfry.task.id": ownId(task.id),
    "belfry.group": groupOf(task.id),
    "belfry.schedule.id": scheduleIdOf(ownId(task.id)),
    "belfry.webhook_id": task.webhookId,
    "belfry.attempt": attempt,
  };
}
