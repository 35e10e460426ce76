import { createHmac } from "node:crypto";
import { SECRET_PREFIX, type SigningSecret } from "@belfry/shared/model";

/** The `webhook-signature` header of Standard Webhooks: one `v1` signature for each secret. */
export function sign(secrets: SigningSecret[], webhookId: string, timestamp: string, body: Buffer): string {
  const signatures = secrets.map(({ secret }) => {
    const key = Buffer.from(secret.slice(SECRET_PREFIX.length), "base64");
    return `v1,${createHmac("sha256", key).update(`${webhookId}.${timestamp}.`).update(body).digest("base64")}`;
  });
  return signatures.join(" ");
}
