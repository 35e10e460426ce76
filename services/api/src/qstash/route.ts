import type { IncomingHttpHeaders } from "node:http";
import { badField, checked, Problem, quote } from "@belfry/shared/input";
import type { Queue } from "@belfry/shared/model";
import { type Access, ensureQueue, type Store } from "@belfry/shared/store";
import type { z } from "zod";
import type { Caller } from "../access/caller.ts";
import { queueRoomOf } from "../admission/quota.ts";
import { tooManyQueues } from "../tasks/problems.ts";

/** Every message is a task of this queue. */
export const QUEUE = "qstash";

export interface Request {
  /** The path's `:name`. */
  name: string;
  /** What follows the route in the URL, as it was written. */
  destination: string;
  query: Record<string, string | string[]>;
  headers: IncomingHttpHeaders;
  body: Buffer;
  ip: string;
  caller: Caller;
  by?: string;
  hangUp(): AbortSignal;
  setStatus(status: number): void;
  /** The detail holds no secret. */
  audit(action: string, detail: object): Promise<void>;
}

/** What `handle` returns is the answer's JSON. */
export type Route = [
  methods: string,
  /** Under /qstash/v2. */
  path: string,
  access: Access,
  handle: (request: Request) => Promise<unknown>,
];

/** QStash has it, and Belfry does not. It is answered with a 501. */
export class Unsupported {
  readonly detail: string;

  constructor(what: string) {
    this.detail = `Belfry does not support ${what}. docs/guides/qstash.md lists what differs from QStash.`;
  }
}

export const notFound = (kind: string, name: string): Problem =>
  new Problem("not_found", `${kind} ${quote(name)} not found.`);

/** Of a queue, a flow control key, a schedule, a URL group or an endpoint. */
export function checkedName(kind: string, name: string, pattern = /^(?!\.\.?$)[\w.-]{1,150}$/): string {
  if (!pattern.test(name))
    throw badField(kind, `${quote(name)} must be 1 to 150 letters, digits, hyphens, underscores or periods`);
  return name;
}

export function jsonOf<Value>({ body }: Request, schema: z.ZodType<Value>): Value {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(body) || "{}");
  } catch {
    throw new Problem("invalid_json", "The body is not JSON.");
  }
  return checked(schema, value);
}

/** It creates the queue, if need be. */
export async function ownQueue(store: Store, caller: Caller): Promise<Queue> {
  const queue = await ensureQueue(store, QUEUE, queueRoomOf(store, caller));
  if (queue === "too-many") throw tooManyQueues();
  return queue;
}
