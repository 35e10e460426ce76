import { randomBytes } from "node:crypto";
import { type QueueDocument, type Spec, TARGETS, type Target } from "@belfry/shared/model";
import type { Store } from "../runtime/index.ts";
import { decrypt, encrypt, nonceFor } from "./cipher.ts";

/*
 * The headers of a task's or schedule's own target and callbacks are encrypted with a key in its queue's document. So a change of
 * BELFRY_SECRETS_KEY rewrites the queues, and no task. Equal headers stay equal, so that scripts can tell which tasks may share a request.
 */

/** No header's value can have this character. */
const SEALED = "\x01";

export const lacksHeaderKey = ({ keyring }: Store, { headerKey }: QueueDocument): boolean =>
  keyring.encrypts && !headerKey;

export const withNewKey = (queue: QueueDocument): QueueDocument => ({
  ...queue,
  headerKey: queue.headerKey ?? randomBytes(32).toString("base64url"),
});

export const withHeaderKey = (store: Store, queue: QueueDocument): QueueDocument =>
  lacksHeaderKey(store, queue) ? withNewKey(queue) : queue;

function withValues(target: Target, change: (name: string, value: string) => string): Target {
  const headers = Object.entries(target.headers ?? {}).map(([name, value]) => [name, change(name, value)]);
  return { ...target, headers: Object.fromEntries(headers) };
}

/** A spec as it is to be stored. It is the same object where there is nothing to encrypt. */
export function sealHeaders({ keyring }: Store, { headerKey }: QueueDocument, spec: Spec): Spec {
  if (!keyring.encrypts || !TARGETS.some((name) => spec[name]?.headers)) return spec;
  const [key, sealed] = [Buffer.from(headerKey as string, "base64url"), { ...spec }];
  const seal = (name: string, value: string): string => SEALED + encrypt(key, name, value, nonceFor(key, name, value));
  for (const name of TARGETS) if (spec[name]?.headers) sealed[name] = withValues(spec[name], seal);
  return sealed;
}

/** A stored target as it is to be called. It throws where the queue is not the one that encrypted it. */
export function openHeaders(queue: QueueDocument | undefined, target: Target | undefined): Target | undefined {
  if (!target?.headers) return target;
  return withValues(target, (name, value) => {
    if (!value.startsWith(SEALED)) return value;
    const opened = decrypt(Buffer.from(queue?.headerKey ?? "", "base64url"), name, value.slice(SEALED.length));
    if (opened === undefined) throw new Error("its headers are encrypted, and the store has lost its queue's key");
    return opened;
  });
}
