import { createHmac, createSecretKey, type KeyObject } from "node:crypto";
import { SECRET_PREFIX, type SigningSecret } from "@belfry/shared/model";

const keys = new WeakMap<SigningSecret, KeyObject>();

function keyOf(signing: SigningSecret): KeyObject {
  if (!keys.has(signing)) keys.set(signing, createSecretKey(signing.secret.slice(SECRET_PREFIX.length), "base64"));
  return keys.get(signing) as KeyObject;
}

/** The `webhook-signature` header of Standard Webhooks: one `v1` signature for each secret. */
export function sign(secrets: SigningSecret[], webhookId: string, timestamp: string, body: Buffer): string {
  const signatures = secrets.map(
    (one) =>
      `v1,${createHmac("sha256", keyOf(one)).update(`${webhookId}.${timestamp}.`).update(body).digest("base64")}`,
  );
  return signatures.join(" ");
}
