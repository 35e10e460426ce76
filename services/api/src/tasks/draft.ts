import { badField, Problem, type TaskInput, toRetry, toWhen } from "@belfry/shared/input";
import { DEFAULT_PRIORITY, type Trace } from "@belfry/shared/model";
import { type NewTask, supplyZone } from "@belfry/shared/store";
import type { Caller } from "../access/caller.ts";
import type { ApiContext } from "../context.ts";

/** A task that is valid in itself, and has yet to be checked against its queue. */
export type Draft = Omit<NewTask, "queueVersion">;

/** Who sent a task, and what it keeps of its request's headers. */
export type Origin = Trace & Pick<Draft, "requestKey"> & { caller: Caller };

/** `id` is the full one. */
export async function toDraft(
  { store, guard }: ApiContext,
  id: string,
  input: TaskInput,
  { traceparent, tracestate, requestKey }: Partial<Origin> = {},
): Promise<Draft | Problem> {
  const when = toWhen(input, store.clock.nowMs()) ?? { delayMs: 0 };
  if (when instanceof Problem) return when;
  const body = input.body ?? undefined;
  // Beside a body, a null payload means absent. Alone, it is the JSON value.
  const payload = body !== undefined && input.payload?.text === "null" ? undefined : input.payload;
  if (body !== undefined && payload) return badField("body", "cannot be given with payload; keep one");
  if (body === undefined && input.contentType)
    return badField("contentType", "describes body, which is missing; a payload is always sent as application/json");

  const target = input.target ?? undefined;
  const refusal = target && (await guard.refusal(target));
  if (refusal) return badField(target && "url" in target ? "target.url" : "target.topic", refusal);

  if (input.hours?.timezone) await supplyZone(store, input.hours.timezone);

  return {
    id,
    when,
    requestKey,
    tags: input.tags ? [...new Set(input.tags)] : [],
    payload: body ?? payload?.text ?? "",
    compactPayload: payload?.compact(),
    maxWaitMs: input.maxWait ?? undefined,
    spec: {
      target,
      retry: toRetry(input.retry),
      timeout: input.timeout ?? undefined,
      expiresAfter: input.expiresAfter ?? undefined,
      contentType: body === undefined ? undefined : (input.contentType ?? "text/plain; charset=utf-8"),
      priority: input.priority === DEFAULT_PRIORITY ? undefined : (input.priority ?? undefined),
      hours: input.hours ?? undefined,
      after: input.after ?? undefined,
      traceparent,
      tracestate,
    },
  };
}
