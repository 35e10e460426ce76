import type { IncomingHttpHeaders } from "node:http";
import type { Access } from "@belfry/shared/store";
import type { z } from "zod";
import type { Caller } from "../access/caller.ts";
import type { Targets } from "../queues/masks.ts";

export interface Request<Query, Body> {
  /** The path's `{queue}`, `{group}`, `{tag}` and `{id}`; empty where it has none. With a `?group=`, the id is the full one. */
  queue: string;
  group: string;
  tag: string;
  id: string;
  query: Query;
  body: Body;
  hasBody: boolean;
  headers: IncomingHttpHeaders;
  caller: Caller;
  /** The name of the caller's key, or `admin`. Absent where there are no keys. */
  by?: string;
  /** Aborts once the caller has hung up. */
  hangUp(): AbortSignal;
}

export interface Answer {
  status: number;
  json: string;
  /** Where the answer is a task. */
  version?: string;
  taskId?: string;
  /** Where it changed something that the audit trail follows. The detail holds no secret. */
  audit?: { action: string; detail: object };
}

/** One table entry drives routing, access, validation and the OpenAPI document. */
export interface Route<Query = unknown, Body = unknown> {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  /** The OpenAPI operation id. */
  name: string;
  group: "Tasks" | "Attempts" | "Schedules" | "Groups" | "Queues" | "Administration";
  summary: string;
  description?: string;
  /** The level that a scoped key needs, on the path's queue if it has one. With `token`, the handler checks the body's. */
  access: Access | "admin" | "token";
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** A missing body is then read as `{}`. */
  bodyIsOptional?: boolean;
  /** What the masks in a body's targets stand for. */
  storedTargets?(
    names: Pick<Request<unknown, unknown>, "queue" | "group" | "id">,
    unchecked: { group?: unknown },
  ): Promise<Targets | undefined>;
  /** For the document, where `body` leaves some checking to the handler. */
  documentedBody?: z.ZodType;
  headers?: ("If-Match" | "If-None-Match" | "Idempotency-Key" | "traceparent" | "tracestate")[];
  replies: Record<number, [description: string, schema: z.ZodType]>;
  handle(request: Request<Query, Body>): Promise<Answer>;
}

/** Infers the handler's types from the schemas. */
export function route<Query, Body>(definition: Route<Query, Body>): Route {
  return definition;
}

export function answer(value: unknown, status = 200): Answer {
  return { status, json: JSON.stringify(value) };
}

export function audited(reply: Answer, action: string, detail: object = {}): Answer {
  return { ...reply, audit: { action, detail } };
}

export const QUEUE_PATH = "/v1/queues/{queue}";
export const GROUP_PATH = `${QUEUE_PATH}/groups/{group}`;
