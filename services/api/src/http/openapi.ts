import { z } from "zod";
import * as replies from "./replies.ts";
import type { Route } from "./route.ts";

const PARAMETERS = {
  queue: {
    in: "path",
    required: true,
    example: "orders",
    description: "1–100 of A-Z a-z 0-9 . _ -, starting with a letter or digit.",
  },
  group: { in: "path", required: true, example: "customer-7", description: "Percent-encoded." },
  id: { in: "path", required: true, example: "order-42", description: "Percent-encoded." },
  "If-Match": { in: "header", description: "Act only if the task still has this `version`; otherwise 412." },
  "If-None-Match": { in: "header", description: "With `*`, act only if the id is free; otherwise 412." },
  "Idempotency-Key": { in: "header", description: "The id of a task that has none. In a batch, `<key>:<position>`." },
  traceparent: { in: "header", description: "A W3C trace context, passed on to the delivery." },
};

const NAMED = new Map<z.ZodType, string>([
  [replies.task, "Task"],
  [replies.schedule, "Schedule"],
  [replies.group, "Group"],
  [replies.problem, "Problem"],
  [replies.countedQueue, "Queue"],
]);

function jsonSchema(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    // zod drops the examples of a schema that transforms, taking them for outputs. Ours are inputs.
    override({ zodSchema, jsonSchema: json }) {
      const examples = z.globalRegistry.get(zodSchema)?.examples;
      if (Array.isArray(examples)) json.examples = examples;
    },
  });
  return rest;
}

/** Replies may gain fields in a later release, so their schemas must not forbid that. */
function replySchema(schema: z.ZodType): object {
  return JSON.parse(
    JSON.stringify(jsonSchema(schema), (name, value) =>
      name === "additionalProperties" && value === false ? undefined : value,
    ),
  );
}

function response(description: string, schema: z.ZodType): object {
  const name = NAMED.get(schema);
  const type = schema === replies.problem ? "application/problem+json" : "application/json";
  return {
    description,
    content: { [type]: { schema: name ? { $ref: `#/components/schemas/${name}` } : replySchema(schema) } },
  };
}

function operation(route: Route): object {
  const named = [...(route.path.match(/(?<=\{)\w+/g) ?? []), ...(route.headers ?? [])] as (keyof typeof PARAMETERS)[];
  const query = Object.entries((route.query && jsonSchema(route.query).properties) ?? {});
  const body = route.body && jsonSchema(route.documentedBody ?? route.body);
  const needs = route.access === "admin" ? "Needs the admin key." : `Needs \`${route.access}\` access.`;
  return {
    operationId: route.name,
    tags: [route.group],
    summary: route.summary,
    description: [route.description, needs].filter(Boolean).join("\n\n"),
    parameters: [
      ...named.map((name) => ({ name, schema: { type: "string" }, ...PARAMETERS[name] })),
      ...query.map(([name, schema]) => ({ name, in: "query", schema })),
    ],
    requestBody: body && {
      required: !route.bodyIsOptional,
      content: { "application/json": { schema: body, example: body.examples?.[0] } },
    },
    responses: {
      ...Object.fromEntries(Object.entries(route.replies).map(([status, reply]) => [status, response(...reply)])),
      default: response("A problem. Its `code` is stable.", replies.problem),
    },
  };
}

export function openApiDocument(routes: Route[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes)
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operation(route) };
  return {
    openapi: "3.1.0",
    info: {
      title: "Belfry",
      version: "1",
      description: "Calls a URL at a given time: never early, and at least once.",
    },
    security: [{ key: [] }, {}],
    paths,
    components: {
      securitySchemes: {
        key: {
          type: "http",
          scheme: "bearer",
          description: "The admin key or a scoped key, where BELFRY_ADMIN_KEY is set.",
        },
      },
      schemas: Object.fromEntries([...NAMED].map(([schema, name]) => [name, replySchema(schema)])),
    },
  };
}
