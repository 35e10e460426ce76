import { groupOf, ownId } from "./group.ts";
import { MINUTE_MS } from "./limits.ts";
import type { Wait } from "./queue.ts";
import { scheduleIdOf } from "./schedule/occurrence.ts";
import type { Spec, Target, Task } from "./task.ts";

export const MASK = "********";

let lastMinute = { atMs: Number.NaN, text: "" };
let minuteBefore = lastMinute;

/** It remembers two minutes, because printing a date is slow, and a reply often alternates between two times. */
export function isoTime(ms: number): string {
  const atMs = Math.floor(ms / MINUTE_MS) * MINUTE_MS;
  if (atMs !== lastMinute.atMs && atMs !== minuteBefore.atMs)
    [minuteBefore, lastMinute] = [lastMinute, { atMs, text: new Date(atMs).toISOString().slice(0, -7) }];
  const digits = String(Math.floor(ms - atMs)).padStart(5, "0");
  return `${(atMs === lastMinute.atMs ? lastMinute : minuteBefore).text}${digits.slice(0, 2)}.${digits.slice(2)}Z`;
}

export function maskTarget(target: Target | undefined): Target | undefined {
  if (!target) return target;
  const headers = target.headers && Object.fromEntries(Object.keys(target.headers).map((name) => [name, MASK]));
  if ("topic" in target) return { ...target, headers };
  const { oauth2, tls } = target;
  return {
    ...target,
    headers,
    oauth2: oauth2 && { ...oauth2, clientSecret: MASK },
    tls: tls && { ...tls, key: tls.key && MASK },
  };
}

export const isDue = (task: Task, nowMs: number): boolean => task.state === "scheduled" && task.dueAtMs <= nowMs + 1;

/** Splices a field into an object as text, because parsing it would round long numbers. */
export const withRaw = (json: string, name: string, text: string | undefined): string =>
  text ? `${json.slice(0, -1)},"${name}":${text}}` : json;

/** A payload that is no JSON, under the name that it came with. */
export function bodyFields({ contentType, isBase64 }: Spec, text: string | undefined): object {
  return { contentType, [isBase64 ? "bodyBase64" : "body"]: text };
}

/** Adds what a task or schedule delivers. */
export function withContent(
  fields: Record<string, unknown>,
  { spec, tags, payload }: { spec: Spec; tags: string[]; payload: Buffer },
): string {
  fields.target = maskTarget(spec.target);
  fields.path = spec.path;
  fields.onFailure = maskTarget(spec.onFailure);
  fields.onSuccess = maskTarget(spec.onSuccess);
  fields.retry = spec.retry;
  fields.timeout = spec.timeout;
  fields.expiresAfter = spec.expiresAfter;
  fields.hours = spec.hours;
  fields.tags = tags.length > 0 ? tags : undefined;
  if (spec.contentType === undefined) return withRaw(JSON.stringify(fields), "payload", payload.toString());
  return JSON.stringify({ ...fields, ...bodyFields(spec, fields.payloadOmitted ? undefined : payload.toString()) });
}

/** What a task's record cannot say of its wait. */
export interface Cause {
  /** What holds all of its queue's due tasks, or the bundle of its group. */
  hold?: Wait;
  /** The full id of a task that it waits for. */
  memberId?: string;
}

/** Its own group says more about a task than any hold but a pause, or that group's bundle. */
export function waitingOn(task: Task, nowMs: number, { hold }: Cause = {}): Wait | undefined {
  const isHeld = (task.heldUntilMs ?? 0) > nowMs;
  if (task.waitsOn === "tasks" || (task.waitsOn === "hours" && isHeld)) return task.waitsOn;
  if (isHeld && task.waitsOn === "group") return "hours";
  const waitsOn =
    (task.letGoAtMs ?? 0) > nowMs + 1 ? "group" : task.waitsOn === "bundle" && !isHeld ? undefined : task.waitsOn;
  const isOwn = (waitsOn === "group" || waitsOn === "bundle") && hold !== "paused" && hold !== "bundle";
  if (isDue(task, nowMs)) return isOwn ? waitsOn : (hold ?? waitsOn);
  const isRetry = task.dueAtMs !== task.runAtMs && task.attemptsEnded > 0 && !task.inAttempt && !task.isSnoozed;
  return task.state === "scheduled" && isRetry ? "backoff" : undefined;
}

/** A task as users see it. */
export function taskJson(queue: string, task: Task, nowMs: number, cause: Cause = {}): string {
  const { changedBy, spec } = task;
  const nextAtMs = Math.max(task.dueAtMs, task.heldUntilMs ?? 0);
  const isDeferred = task.state === "scheduled" && task.waitsOn !== "tasks" && nextAtMs !== task.runAtMs;
  const memberId = task.endReason === "dependency" ? task.after?.failedIds?.[0] : cause.memberId;
  const fields = {
    id: ownId(task.id),
    queue,
    group: groupOf(task.id),
    scheduleId: scheduleIdOf(ownId(task.id)),
    state: task.state,
    runAt: isoTime(task.runAtMs),
    createdAt: isoTime(task.createdAtMs),
    attempts: task.attemptsEnded + (task.inAttempt ? 1 : 0),
    webhookId: task.webhookId,
    version: task.version,
    priority: task.priority,
    after: spec.after,
    nextAttemptAt: isDeferred ? isoTime(nextAtMs) : undefined,
    waitingOn: waitingOn(task, nowMs, cause),
    waitingFor: memberId && { queue: spec.after?.queue ?? queue, group: groupOf(memberId), id: ownId(memberId) },
    finishedAt: task.finishedAtMs === undefined ? undefined : isoTime(task.finishedAtMs),
    endReason: task.endReason,
    holdsGroup: (task.state === "scheduled" && task.staysFirst) || undefined,
    interrupted: (task.state === "scheduled" && task.inAttempt) || undefined,
    cancelRequested: task.cancelAsked || undefined,
    final: task.closesId || undefined,
    changedBy: changedBy && { action: changedBy.action, at: isoTime(changedBy.atMs), key: changedBy.key },
    history:
      task.history.length > 0
        ? task.history.map(({ startedAtMs, ...rest }) => ({ startedAt: isoTime(startedAtMs), ...rest }))
        : undefined,
    // A message keeps its answer only for its callback, with no secret masked.
    response: spec.qstash ? undefined : task.response,
    payloadOmitted: task.payloadOmitted || undefined,
  };
  return withRaw(withRaw(withContent(fields, task), "progress", task.progress), "result", task.result);
}
