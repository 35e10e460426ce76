import { groupOf, ownId } from "./group.ts";
import { scheduleIdOf } from "./schedule/occurrence.ts";
import type { Task } from "./task.ts";
import { bodyFields, isoTime, withRaw } from "./view.ts";

/** A started task as a take or a bundle gives it. A take adds the fields of its `lease`. */
export function itemJson(task: Task, lease?: object): string {
  const { contentType, traceparent, tracestate, after } = task.spec;
  const content = task.payload.toString();
  const json = JSON.stringify({
    ...lease,
    id: ownId(task.id),
    group: groupOf(task.id),
    attempt: task.attemptsEnded + 1,
    runAt: isoTime(task.runAtMs),
    webhookId: task.webhookId,
    priority: task.priority,
    tags: task.tags.length > 0 ? task.tags : undefined,
    scheduleId: scheduleIdOf(ownId(task.id)),
    afterFailed: after?.always && task.after?.failed,
    traceparent,
    tracestate,
    ...(contentType && bodyFields(task.spec, content)),
  });
  return contentType ? json : withRaw(json, "payload", content);
}
