import { hash } from "node:crypto";
import type { Endpoint, QueueDocument } from "@belfry/shared/model";
import { decrypt, encrypt } from "./cipher.ts";

/*
 * A group's endpoint is always encrypted, with the key in its queue's document. So BELFRY_SECRETS_KEY covers it from the
 * moment that it covers the queue, and no change of that rewrites an endpoint.
 */

const keyOf = (queue: QueueDocument | undefined): Buffer => Buffer.from(queue?.headerKey ?? "", "base64url");

/** As endpoints.lua reads it: the name that refs have for its host, if it has a target, a space, and the rest. */
export function sealEndpoint(queue: QueueDocument, group: string, endpoint: Endpoint): string {
  const host = endpoint.target ? hash("sha1", new URL(endpoint.target.url).origin).slice(0, 8) : "";
  return `${host} ${encrypt(keyOf(queue), `group ${group}`, JSON.stringify(endpoint))}`;
}

/** Undefined where the queue is not the one that encrypted it, as after Redis has lost that. */
export function openEndpoint(queue: QueueDocument | undefined, group: string, stored: string): Endpoint | undefined {
  const json = decrypt(keyOf(queue), `group ${group}`, stored.slice(stored.indexOf(" ") + 1));
  return json === undefined ? undefined : JSON.parse(json);
}
