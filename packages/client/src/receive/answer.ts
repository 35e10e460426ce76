// What a receiver answers to a delivery, whatever its framework.
import { parse, type Schema } from "../schema.ts";
import type { Item, When } from "../types.ts";
import { type Delivery, fromBase64, headerOf, type RequestHeaders, SignatureError, verify } from "../verify.ts";
import { GiveUp, Snooze } from "../work/handler.ts";

/** A delivery, or one item of a bundle. Of a single delivery, only its content and `webhookId` are signed. */
export interface ReceivedTask extends Omit<Item, "bodyBase64"> {
  queue: string;
  /** Where its content is no JSON. `body` is the same as text. */
  bytes?: Uint8Array;
  /** Where the queue has a `lease`: for `belfry.attempts`, after an answer of 202. */
  attemptToken?: string;
}

export interface HandlerOptions {
  /** The queue's or the endpoint's, or several during a rotation. Without one, every request fails. */
  secret: string | string[] | undefined;
  /** How far a request's timestamp may be from now. 5 minutes by default. */
  toleranceMs?: number;
  /** How many items of a bundle run at once, unless they keep an order. 16 by default. */
  concurrency?: number;
  /** Hears of each failure. `console.error` by default. */
  onError?(error: unknown): void;
}

export interface Receiver extends HandlerOptions {
  schema: Schema | undefined;
  handle(task: ReceivedTask): unknown;
}

export interface Answer {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** The largest bundle. */
export const MAX_BYTES = 4 * 1024 * 1024;

export const textAnswer = (status: number, body: string, headers = {}): Answer => ({
  status,
  headers: { "content-type": "text/plain; charset=utf-8", ...headers },
  body: body.slice(0, 1000),
});

/** Work that is done must not be done again for the sake of its result. */
function success(result: unknown): Answer {
  try {
    const body = JSON.stringify(result) ?? "";
    return { status: 200, headers: body ? { "content-type": "application/json" } : {}, body };
  } catch {
    return success(undefined);
  }
}

export function failure({ onError = console.error }: HandlerOptions, error: unknown): Answer {
  onError(error);
  return textAnswer(500, error instanceof Error ? error.message : String(error));
}

/** A delivery's answer can only name a duration. */
function delayOf({ delay, runAt }: When): string {
  if (delay !== undefined) return delay;
  const isInstant = runAt instanceof Date || /(Z|[+-]\d\d:\d\d)$/.test(String(runAt)) || Number(runAt) > 1e12;
  const atMs = isInstant ? new Date(runAt as Date).getTime() : Number.NaN;
  if (Number.isNaN(atMs)) throw new TypeError("A receiver's Snooze takes a delay, or a Date as its runAt.");
  return `${Math.max(0, atMs - Date.now())}ms`;
}

async function outcomeOf(receiver: Receiver, task: ReceivedTask): Promise<Answer> {
  if (receiver.schema) task.payload = await parse(receiver.schema, task.payload);
  const result = await (async () => receiver.handle(task))().catch((thrown) =>
    thrown instanceof Snooze || thrown instanceof GiveUp ? thrown : Promise.reject(thrown),
  );
  // A failure, for a Belfry that ignores this receiver's snoozes.
  if (result instanceof Snooze) return textAnswer(503, result.message, { "belfry-snooze": delayOf(result.when) });
  if (result instanceof GiveUp) return textAnswer(410, result.message);
  if (!(typeof Response === "function" && result instanceof Response)) return success(result);
  return { status: result.status, headers: Object.fromEntries(result.headers), body: await result.text() };
}

/** `bytes` is the content, unless the task has its payload already. */
async function run(receiver: Receiver, task: ReceivedTask, bytes?: Uint8Array): Promise<Answer> {
  try {
    if (!bytes) return await outcomeOf(receiver, task);
    const body = new TextDecoder().decode(bytes);
    const isJson = task.contentType?.startsWith("application/json") ?? true;
    const content = isJson ? { payload: body ? JSON.parse(body) : undefined, contentType: undefined } : { body, bytes };
    return await outcomeOf(receiver, { ...task, ...content });
  } catch (error) {
    return failure(receiver, error);
  }
}

async function runBundle(receiver: Receiver, { queue, body }: Delivery, mayBeOrdered: boolean): Promise<Answer> {
  const { items }: { items: Item[] } = JSON.parse(body);
  const isOrdered = mayBeOrdered && items[0]?.group !== undefined;
  const [waiting, failed] = [items.values(), new Map<string, Answer>()];
  async function runSome(): Promise<void> {
    for (const { body: text, bodyBase64, ...item } of waiting) {
      const bytes = item.contentType
        ? bodyBase64
          ? fromBase64(bodyBase64)
          : new TextEncoder().encode(text)
        : undefined;
      const answer = await run(receiver, { ...item, queue }, bytes);
      if (answer.status >= 300) failed.set(item.webhookId, answer);
      if (isOrdered && failed.size > 0) return;
    }
  }
  await Promise.all(Array.from({ length: isOrdered ? 1 : Math.max(1, receiver.concurrency ?? 16) }, runSome));

  // Only the whole request can give up or snooze. In order, that answer is its first task's alone.
  const [first, ...others] = failed.values();
  const isWhole = isOrdered ? failed.has(items[0]?.webhookId as string) : failed.size === items.length;
  const isShared = first && [410, 503].includes(first.status) && others.every(({ status }) => status === first.status);
  return isWhole && isShared ? first : success({ failed: [...failed.keys()] });
}

export async function answerTo(receiver: Receiver, headers: RequestHeaders, bytes: Uint8Array): Promise<Answer> {
  const header = (name: string): string | undefined => headerOf(headers, name) || undefined;
  try {
    const delivery = await verify({ ...receiver, secret: receiver.secret ?? "", headers, body: bytes });
    const { webhookId, queue, taskId, group, scheduleId, attempt, attemptToken } = delivery;
    if (header("belfry-bundle") || webhookId.startsWith("bundle_"))
      return await runBundle(receiver, delivery, header("belfry-ordered") !== "false");
    const failed = header("belfry-after-failed");
    const task = {
      ...{ id: taskId, queue, group, scheduleId, attempt, webhookId, attemptToken },
      ...{ traceparent: header("traceparent"), tracestate: header("tracestate"), contentType: header("content-type") },
      runAt: header("belfry-run-at") as string,
      afterFailed: failed === undefined ? undefined : Number(failed),
    };
    return await run(receiver, task, bytes);
  } catch (error) {
    return error instanceof SignatureError ? textAnswer(401, error.message) : failure(receiver, error);
  }
}
