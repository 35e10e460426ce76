import { hash } from "node:crypto";

const digests = new WeakMap<object, string>();

/** The same for settings that are equal. A queue's are read once for many attempts, so it is remembered. */
export function digestOf(settings: object): string {
  if (!digests.has(settings)) digests.set(settings, hash("sha256", JSON.stringify(settings), "base64url"));
  return digests.get(settings) as string;
}
