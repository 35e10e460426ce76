import { badField, Problem, type TaskInput, toRetry, toWhen } from "@belfry/shared/input";
import { DEFAULT_PRIORITY, type Spec, TARGETS, type Trace } from "@belfry/shared/model";
import type { TargetGuard } from "@belfry/shared/platform";
import { type NewTask, supplyZone } from "@belfry/shared/store";
import type { Caller } from "../access/caller.ts";
import type { ApiContext } from "../context.ts";

/** A task that is valid in itself, and has yet to be checked against its queue. */
export type Draft = Omit<NewTask, "queueVersion">;

/** Who sent a task, and what it keeps of its request's headers. */
export type Origin = Trace & Pick<Draft, "requestKey"> & Pick<Spec, "qstash"> & { caller: Caller };

/** Why one of its own targets cannot be accepted, if so. `allowed` is its queue's list. */
export async function refuseTargets(guard: TargetGuard, spec: Spec, allowed?: string[]): Promise<Problem | undefined> {
  for (const name of TARGETS) {
    const target = spec[name];
    const refusal = target && (await guard.refusal(target, allowed));
    if (refusal) return badField(`${name}.${target && "url" in target ? "url" : "topic"}`, refusal);
  }
  return undefined;
}

/** `id` is the full one. */
export async function toDraft(
  { store, guard }: ApiContext,
  id: string,
  input: TaskInput,
  { traceparent, tracestate, requestKey, qstash }: Partial<Origin> = {},
): Promise<Draft | Problem> {
  const when = toWhen(input, store.clock.nowMs()) ?? { delayMs: 0 };
  if (when instanceof Problem) return when;
  const isBase64 = typeof input.bodyBase64 === "string" || undefined;
  if (isBase64 && typeof input.body === "string") return badField("bodyBase64", "cannot be given with body; keep one");
  const body = input.bodyBase64 ?? input.body ?? undefined;
  // Beside a body, a null payload means absent. Alone, it is the JSON value.
  const payload = body !== undefined && input.payload?.text === "null" ? undefined : input.payload;
  if (body !== undefined && payload)
    return badField(isBase64 ? "bodyBase64" : "body", "cannot be given with payload; keep one");
  if (body === undefined && input.contentType)
    return badField("contentType", "describes body, which is missing; a payload is always sent as application/json");

  if (input.path && input.target)
    return badField("path", "is for the URL of its group or queue; with a target of its own, put it in target.url");

  const usualType = isBase64 ? "application/octet-stream" : "text/plain; charset=utf-8";
  const spec: Spec = {
    target: input.target ?? undefined,
    path: input.path ?? undefined,
    retry: toRetry(input.retry),
    timeout: input.timeout ?? undefined,
    expiresAfter: input.expiresAfter ?? undefined,
    contentType: body === undefined ? undefined : (input.contentType ?? usualType),
    isBase64,
    priority: input.priority === DEFAULT_PRIORITY ? undefined : (input.priority ?? undefined),
    hours: input.hours ?? undefined,
    after: input.after ?? undefined,
    onFailure: input.onFailure ?? undefined,
    onSuccess: input.onSuccess ?? undefined,
    qstash,
    traceparent,
    tracestate,
  };
  const refusal = (spec.target ?? spec.onFailure ?? spec.onSuccess) && (await refuseTargets(guard, spec));
  if (refusal) return refusal;
  if (input.hours?.timezone) await supplyZone(store, input.hours.timezone);

  return {
    id,
    when,
    requestKey,
    tags: input.tags ? [...new Set(input.tags)] : [],
    payload: body ?? payload?.text ?? "",
    compactPayload: payload?.compact(),
    maxWaitMs: input.maxWait ?? undefined,
    spec,
  };
}
