import { newId } from "./tasks.ts";
import { keyOf, signedBytes } from "./verify.ts";

export interface SignOptions {
  secret: string;
  body: string | Uint8Array;
  webhookId?: string;
  taskId?: string;
  group?: string;
  attempt?: number;
}

/** The headers with which Belfry would deliver this JSON body. For the tests of a receiver. */
export async function sign(options: SignOptions): Promise<Record<string, string>> {
  const { secret, body, webhookId = `msg_${newId()}`, taskId = "test", group, attempt = 1 } = options;
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = await crypto.subtle.sign("HMAC", await keyOf(secret), signedBytes(webhookId, timestamp, body));
  return {
    "content-type": "application/json",
    "webhook-id": webhookId,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${btoa(String.fromCharCode(...new Uint8Array(signature)))}`,
    "belfry-queue": "test",
    "belfry-task-id": encodeURIComponent(taskId),
    "belfry-attempt": String(attempt),
    "belfry-run-at": new Date().toISOString(),
    ...(group && { "belfry-group": encodeURIComponent(group) }),
  };
}
