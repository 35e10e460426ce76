/** A request did not come from Belfry, was changed on its way, or is an old one sent again. */
export class SignatureError extends Error {
  override readonly name = "SignatureError";
}

/** Those of fetch, or of node:http and the frameworks on it. */
export type RequestHeaders = { get(name: string): string | null } | Record<string, string | string[] | undefined>;

/** The signature covers only what is in `signed`. Whoever can replay a request can change its other headers. */
export interface Delivery {
  signed: { webhookId: string; body: string };
  /** The same on every attempt and repeat of a task. */
  webhookId: string;
  body: string;
  /** Not signed. */
  queue: string;
  /** Not signed. Put what must be trusted in the payload. */
  taskId: string;
  /** Not signed. */
  group?: string;
  /** Not signed. */
  scheduleId?: string;
  /** Not signed. */
  attempt: number;
  /** Not signed. */
  runAt: Date;
  /** Not signed. Where the queue has a `lease`: for `belfry.attempts`, after an answer of 202. */
  attemptToken?: string;
}

export interface VerifyOptions {
  /** The queue's, or several during a rotation. */
  secret: string | string[];
  headers: RequestHeaders;
  /** Exactly as it came. JSON that was parsed and written again will not match. */
  body: string | Uint8Array;
  /** How far its timestamp may be from now. 5 minutes by default. */
  toleranceMs?: number;
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> | undefined {
  try {
    return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  } catch {
    return undefined;
  }
}

export function headerOf(headers: RequestHeaders, name: string): string {
  if (typeof headers.get === "function") return headers.get(name) ?? "";
  return String(Object.entries(headers).find(([given]) => given.toLowerCase() === name)?.[1] ?? "");
}

export function keyOf(secret: string): ReturnType<typeof crypto.subtle.importKey> {
  const bytes = fromBase64(
    String(secret)
      .trim()
      .replace(/^whsec_/, ""),
  );
  if (!bytes || bytes.length < 16)
    throw new TypeError('secret must be one of the queue\'s signing secrets, which begin with "whsec_".');
  return crypto.subtle.importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["sign", "verify"]);
}

/** Not by `instanceof`, which fails for a Buffer under Jest. */
export function signedBytes(webhookId: string, timestamp: string, body: string | Uint8Array): Uint8Array<ArrayBuffer> {
  if (typeof body !== "string" && !ArrayBuffer.isView(body))
    throw new TypeError("body must be the request's raw text or bytes, before any JSON parser.");
  const head = new TextEncoder().encode(`${webhookId}.${timestamp}.`);
  const rest = typeof body === "string" ? new TextEncoder().encode(body) : body;
  const bytes = new Uint8Array(head.length + rest.length);
  bytes.set(head);
  bytes.set(rest, head.length);
  return bytes;
}

/** Twice the secrets that a queue can have in use. */
const MAX_SIGNATURES = 20;

/** Checks a delivery's Standard Webhooks signature, and throws a SignatureError unless it holds. */
export async function verify({ secret, headers, body, toleranceMs = 300_000 }: VerifyOptions): Promise<Delivery> {
  const keys = await Promise.all([secret].flat().map(keyOf));
  const header = (name: string): string => headerOf(headers, name);
  const [webhookId, timestamp] = [header("webhook-id"), header("webhook-timestamp")];
  const signed = signedBytes(webhookId, timestamp, body);
  if (!webhookId || !header("webhook-signature")) throw new SignatureError("The request is not signed.");
  if (!(Math.abs(Date.now() - 1000 * Number(timestamp)) <= toleranceMs))
    throw new SignatureError("The request's timestamp is too far from now.");

  const signatures = header("webhook-signature")
    .split(" ", MAX_SIGNATURES)
    .flatMap((entry) => (entry.startsWith("v1,") && fromBase64(entry.slice(3))) || []);
  for (const key of keys) {
    for (const signature of signatures) {
      if (!(await crypto.subtle.verify("HMAC", key, signature, signed))) continue;
      const text = typeof body === "string" ? body : new TextDecoder("utf-8", { ignoreBOM: true }).decode(body);
      return {
        signed: { webhookId, body: text },
        webhookId,
        body: text,
        queue: header("belfry-queue"),
        taskId: decodeURIComponent(header("belfry-task-id")),
        group: decodeURIComponent(header("belfry-group")) || undefined,
        scheduleId: decodeURIComponent(header("belfry-schedule-id")) || undefined,
        attempt: Number(header("belfry-attempt")),
        runAt: new Date(header("belfry-run-at")),
        attemptToken: header("belfry-attempt-token") || undefined,
      };
    }
  }
  throw new SignatureError("The signature does not match.");
}
