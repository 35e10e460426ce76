import { createHmac } from "node:crypto";
import type { SigningSecret } from "@belfry/shared/model";

/** QStash's two signing keys. Both come from the queue's secrets, so that a rotation of those makes the next key the current one. */
export function qstashKeys([newest, older]: SigningSecret[]): { current: string; next: string } {
  const keyOf = ({ secret }: SigningSecret, use: string): string =>
    `sig_${createHmac("sha256", secret).update(`qstash ${use}`).digest("base64url")}`;
  const next = keyOf(newest as SigningSecret, "key");
  return { current: older ? keyOf(older, "key") : keyOf(newest as SigningSecret, "first key"), next };
}
