import type { z } from "zod";
import { Models } from "./models.ts";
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
  tag: { in: "path", required: true, example: "import-7", description: "Percent-encoded." },
  id: { in: "path", required: true, example: "order-42", description: "Percent-encoded." },
  "If-Match": { in: "header", description: "Act only if the task still has this `version`; otherwise 412." },
  "If-None-Match": { in: "header", description: "With `*`, act only if the id is free; otherwise 412." },
  "Idempotency-Key": {
    in: "header",
    description:
      "Marks a repeat, also after a cancel. It is the id of a task that has none: in a batch, `<key>:<position>`.",
  },
  tracestate: { in: "header", description: "Passed on with `traceparent`, up to 512 characters." },
  traceparent: { in: "header", description: "A W3C trace context, passed on to the delivery." },
};

const NEEDS: Record<string, string> = { admin: "Needs the admin key.", token: "Needs no key besides the token." };

const capitalized = (name: string): string => name.replace(/^./, (letter) => letter.toUpperCase());

/** A reply with no title of its own is named as replies.ts exports it. */
const REPLY_NAMES = new Map<unknown, string>(
  Object.entries(replies).map(([name, schema]) => [schema, capitalized(name)]),
);

function operation(route: Route, models: Models): object {
  function response(description: string, schema: z.ZodType): object {
    const type = schema === replies.problem ? "application/problem+json" : "application/json";
    return { description, content: { [type]: { schema: models.reply(schema, REPLY_NAMES.get(schema)) } } };
  }
  const named = [...(route.path.match(/(?<=\{)\w+/g) ?? []), ...(route.headers ?? [])] as (keyof typeof PARAMETERS)[];
  const query = Object.entries((route.query && models.request(route.query).properties) ?? {});
  const body = route.body && models.request(route.documentedBody ?? route.body, `${capitalized(route.name)}Body`);
  const needs = NEEDS[route.access] ?? `Needs \`${route.access}\` access.`;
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
      content: { "application/json": { schema: body, example: models.resolve(body).examples?.[0] } },
    },
    responses: {
      ...Object.fromEntries(Object.entries(route.replies).map(([status, reply]) => [status, response(...reply)])),
      default: response("A problem. Its `code` is stable.", replies.problem),
    },
  };
}

export function openApiDocument(routes: Route[]): object {
  const paths: Record<string, Record<string, object>> = {};
  const models = new Models();
  for (const route of routes)
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operation(route, models) };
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
      schemas: models.byName,
    },
  };
}
