import { groupOf, ownId } from "./group.ts";
import { MINUTE_MS } from "./limits.ts";
import type { Hold } from "./queue.ts";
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

/** Adds what a task or schedule delivers. */
export function withContent(
  fields: Record<string, unknown>,
  { spec, tags, payload }: { spec: Spec; tags: string[]; payload: Buffer },
): string {
  const hasBody = spec.contentType !== undefined;
  fields.target = maskTarget(spec.target);
  fields.retry = spec.retry;
  fields.timeout = spec.timeout;
  fields.expiresAfter = spec.expiresAfter;
  fields.tags = tags.length > 0 ? tags : undefined;
  fields.contentType = spec.contentType;
  fields.body = hasBody && !fields.payloadOmitted ? payload.toString() : undefined;
  const json = JSON.stringify(fields);
  return hasBody ? json : withRaw(json, "payload", payload.toString());
}

/** `hold` is what holds all of the queue's due tasks. Its own group says more about a task than any but a pause. */
export function waitingOn(task: Task, nowMs: number, hold?: Hold): Hold | "backoff" | undefined {
  const waitsOn = (task.letGoAtMs ?? 0) > nowMs + 1 ? "group" : task.waitsOn;
  if (isDue(task, nowMs)) return waitsOn === "group" && hold !== "paused" ? waitsOn : (hold ?? waitsOn);
  const isRetry = task.dueAtMs !== task.runAtMs && task.attemptsEnded > 0 && !task.inAttempt && !task.isSnoozed;
  return task.state === "scheduled" && isRetry ? "backoff" : undefined;
}

/** A task as users see it. */
export function taskJson(queue: string, task: Task, nowMs: number, hold?: Hold): string {
  const { changedBy } = task;
  const deferred = task.state === "scheduled" && task.dueAtMs !== task.runAtMs;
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
    nextAttemptAt: deferred ? isoTime(task.dueAtMs) : undefined,
    waitingOn: waitingOn(task, nowMs, hold),
    finishedAt: task.finishedAtMs === undefined ? undefined : isoTime(task.finishedAtMs),
    endReason: task.endReason,
    cancelRequested: task.cancelAsked || undefined,
    final: task.closesId || undefined,
    changedBy: changedBy && { action: changedBy.action, at: isoTime(changedBy.atMs), key: changedBy.key },
    history:
      task.history.length > 0
        ? task.history.map(({ startedAtMs, ...rest }) => ({ startedAt: isoTime(startedAtMs), ...rest }))
        : undefined,
    payloadOmitted: task.payloadOmitted || undefined,
  };
  return withRaw(withRaw(withContent(fields, task), "progress", task.progress), "result", task.result);
}
