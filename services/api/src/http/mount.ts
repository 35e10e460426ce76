import {
  badField,
  checked,
  decodeBody,
  fields,
  inGroup,
  Problem,
  quote,
  readApiJson,
  tag as tagSchema,
} from "@belfry/shared/input";
import { fullId, QUEUE_NAME } from "@belfry/shared/model";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import type { Auditor } from "../access/auditor.ts";
import { keepSecrets } from "../queues/masks.ts";
import { id as idSchema } from "../tasks/filter.ts";
import type { Gate } from "./gate.ts";
import type { Answer, Route } from "./route.ts";

type InPath = { Params: { queue?: string; group?: string; tag?: string; id?: string } };

const noBody = fields({}, () => "is not known; this request takes no body");
const noQuery = fields({}, () => "is not known; this request takes no query parameters");
const onlyBody = fields({}, () => "is not a query parameter; this request takes its fields in a JSON body");
const idInPath = fields({ id: idSchema });

const tagInPath = fields({ tag: tagSchema });

/** It is JSON whatever its type says. */
function parseBody({ headers, declaredType }: FastifyRequest, body: Buffer | undefined): unknown {
  if (!body) return undefined;
  if ((headers["content-encoding"] ?? "identity") !== "identity") {
    throw new Problem("invalid_request", "The api takes no Content-Encoding. Send the body uncompressed.");
  }
  const text = decodeBody(body, declaredType);
  return /\S/.test(text) ? readApiJson(text) : undefined;
}

export function hangUpOf({ raw }: FastifyReply): AbortSignal {
  if (raw.destroyed) return AbortSignal.abort();
  const hangUp = new AbortController();
  raw.once("close", () => raw.writableFinished || hangUp.abort());
  return hangUp.signal;
}

async function handle(
  route: Route,
  request: FastifyRequest<InPath>,
  reply: FastifyReply,
  body: unknown,
  by?: string,
): Promise<Answer> {
  const { queue = "", group, tag, id } = request.params;
  // curl sends an empty body for a file that is missing, and that must not fire or overwrite a task.
  if (body === undefined && route.body && !route.bodyIsOptional) {
    throw new Problem("invalid_json", "The body is empty. Send JSON; {} takes every default.");
  }
  const query =
    route.query || request.url.includes("?")
      ? checked(route.query ?? (route.body ? onlyBody : noQuery), { ...(request.query as object) })
      : undefined;
  const names = {
    queue,
    group: group === undefined ? "" : (checked(inGroup, { group }).group as string),
    tag: tag === undefined ? "" : checked(tagInPath, { tag }).tag,
    id: id === undefined ? "" : fullId(checked(idInPath, { id }).id, (query as { group?: string } | undefined)?.group),
  };
  const { storedTargets } = route;
  if (storedTargets) await keepSecrets(body, () => storedTargets(names, body as object));
  return route.handle({
    ...names,
    query,
    body: checked(route.body ?? noBody, body === undefined ? {} : body),
    hasBody: body !== undefined,
    headers: request.headers,
    caller: request.caller,
    by,
    hangUp: () => hangUpOf(reply),
  });
}

export function mountRoutes(app: FastifyInstance, routes: Route[], gate: Gate, record: Auditor): void {
  for (const route of routes) {
    app.route<InPath>({
      method: route.method,
      url: route.path.replace(/\{(\w+)\}/g, ":$1"),

      async onRequest(request) {
        const { queue } = request.params;
        await gate.admit(request, route.access, queue);
        if (queue !== undefined && !QUEUE_NAME.test(queue)) {
          throw badField(
            "queue",
            `${quote(queue)} is not a queue's name: use 1 to 100 of A-Z a-z 0-9 . _ -, starting with a letter or digit`,
          );
        }
      },

      handler: (request, reply) =>
        gate.withBody(request, async (bytes, by) => {
          const { status, json, version, taskId, audit } = await handle(
            route,
            request,
            reply,
            parseBody(request, bytes),
            by,
          );
          if (audit) await record({ key: by ?? null, queue: request.params.queue ?? null, ...audit });
          request.taskId = taskId;
          if (version) reply.header("etag", `"${version}"`);
          reply.code(status).type("application/json; charset=utf-8");
          return json;
        }),
    });
  }
}

/** 405 where the path is known, and otherwise 404. */
export function unknownRoute(app: FastifyInstance, url: string): { problem: Problem; allow: string[] } {
  const path = url.split("?")[0] as string;
  const allow = (["GET", "POST", "PUT", "PATCH", "DELETE"] as const).filter((method) =>
    app.findRoute({ method, url: path }),
  );
  const problem =
    allow.length > 0
      ? new Problem("method_not_allowed", `This path takes ${allow.join(", ")}.`)
      : new Problem(
          "not_found",
          path.startsWith("/v2/")
            ? "QStash's protocol is under /qstash. Add that to QSTASH_URL."
            : `There is no route ${quote(path)}. Tasks are under /v1/queues/{queue}/tasks, and /docs lists every route.`,
        );
  return { problem, allow };
}
