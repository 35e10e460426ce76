import { hash, timingSafeEqual } from "node:crypto";
import type { Store } from "../runtime/index.ts";

/** What the token of an open attempt says. With its signature, that is all that a report needs. */
export interface Holding {
  queue: string;
  /** The full id. */
  id: string;
  /** The one in the task's record. */
  token: string;
  startedAtMs: number;
  /** What a heartbeat that names no lease extends it by. */
  leaseMs: number;
  /** When its `timeout` ends it, by the real clock. */
  deadlineMs?: number;
}

const SIGNATURE_LENGTH = 22;

/** SHA-3 is a sound MAC with the key in front, and one call of it costs under half of an HMAC. */
const signatureOf = (key: string, text: string): string =>
  hash("sha3-256", key + text, "base64url").slice(0, SIGNATURE_LENGTH);

export function tokenFor({ tokenKey }: Store, { queue, id, token, startedAtMs, leaseMs, deadlineMs }: Holding): string {
  const parts = `${token}\n${startedAtMs}\n${leaseMs}\n${queue}\n${id}${deadlineMs ? `\n${deadlineMs}` : ""}`;
  const text = `at_${Buffer.from(parts).toString("base64url")}`;
  return text + signatureOf(tokenKey, text);
}

/** Undefined for one that this installation did not make. */
export function readToken({ tokenKey }: Store, given: string): Holding | undefined {
  const text = given.slice(0, -SIGNATURE_LENGTH);
  const signature = Buffer.from(given.slice(text.length));
  if (signature.length !== SIGNATURE_LENGTH || !timingSafeEqual(signature, Buffer.from(signatureOf(tokenKey, text))))
    return undefined;
  const parts = Buffer.from(text.slice("at_".length), "base64url").toString().split("\n");
  const [token, startedAtMs, leaseMs, queue, id] = parts as [string, string, string, string, string];
  return {
    queue,
    id,
    token,
    startedAtMs: Number(startedAtMs),
    leaseMs: Number(leaseMs),
    deadlineMs: Number(parts[5]) || undefined,
  };
}

/** Takes the store's key, or gives it this process's if it has none. So tokens outlast a store that lost its key. */
export async function shareTokenKey(store: Store): Promise<void> {
  const key = store.keys.meta("token_key");
  const stored = await store.redis.commandEvenIfFull(key, "set", store.tokenKey, "NX", "GET");
  if (stored) store.tokenKey = String(stored);
}
