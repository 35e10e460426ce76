// QStash's protocol, under /qstash. docs/guides/qstash.md says what becomes of each of its ideas.
import type { IncomingMessage } from "node:http";
import { Problem } from "@belfry/shared/input";
import type { FastifyInstance, FastifyReply, FastifyRequest, HTTPMethods } from "fastify";
import type { Auditor } from "../access/auditor.ts";
import type { ApiContext } from "../context.ts";
import { sendProblem, toProblem } from "../http/errors.ts";
import type { Gate } from "../http/gate.ts";
import { hangUpOf } from "../http/mount.ts";
import { logFieldsOf } from "../http/observe.ts";
import { deadLetterRoutes } from "./dead-letters.ts";
import { eventRoutes } from "./events.ts";
import { flowRoutes } from "./flow-control.ts";
import { GroupLimits } from "./group-limits.ts";
import { keyRoutes } from "./keys.ts";
import { messageRoutes } from "./messages.ts";
import { Options } from "./options.ts";
import { publishRoutes } from "./publish.ts";
import { queueRoutes } from "./queues.ts";
import { QUEUE, type Request, type Route, Unsupported } from "./route.ts";
import { scheduleRoutes } from "./schedules.ts";
import { urlGroupRoutes } from "./url-groups.ts";

const WITH_DESTINATION =
  /^(\/qstash\/v2\/(?:publish|enqueue\/[^/?]+|schedules(?!\/[\w.-]+\/(?:pause|resume)(?:\?|$))))\/(.*)/;
/** For a sender of webhooks, which can set no header. */
const TOKEN = /([?&])qstash_token=([^&]*)&?/;
const NO_BODY = Buffer.alloc(0);

/** The URL to route by. A destination is not Belfry's to decode, and may hold a secret, as a token does. */
export function withoutDestination({ method, url = "", headers }: IncomingMessage): string {
  if (!url.startsWith("/qstash/")) return url;
  const token = TOKEN.exec(url)?.[2];
  if (token) headers.authorization = `Bearer ${new URLSearchParams(`t=${token}`).get("t")}`;
  return (method === "POST" && WITH_DESTINATION.exec(url)?.[1]) || withoutToken(url);
}

const withoutToken = (url: string): string => (TOKEN.test(url) ? url.replace(TOKEN, "$1").replace(/[?&]$/, "") : url);

async function lacking({ name }: Request): Promise<never> {
  if (name.startsWith("v2/v2/")) throw new Problem("not_found", "QSTASH_URL must end in /qstash, with no /v2.");
  const service = /^llm\b/.test(name) ? "language models" : /^v2\/(workflows|notify|wait)/.test(name) && "workflows";
  throw new Unsupported(service ? `QStash's service for ${service}` : "this route");
}

/** A message is checked as a task, whose fields its publisher has never heard of. */
const HEADER_OF: Record<string, string> = {
  "target.url": "destination",
  "target.method": "upstash-method",
  "target.headers": "upstash-forward-",
  "onSuccess.url": "upstash-callback",
  "onFailure.url": "the callback for a failure",
  runAt: "upstash-not-before",
  tags: "upstash-label",
  cron: "upstash-cron",
};
const inOwnWords = (detail: string): string =>
  detail.replace(/(?<=^|[.:] )[\w.]+(?=: )/g, (path) =>
    Object.hasOwn(HEADER_OF, path) ? (HEADER_OF[path] as string) : path,
  );

export function mountQStash(app: FastifyInstance, context: ApiContext, gate: Gate, record: Auditor): void {
  function errorHandler(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
    if (error instanceof Unsupported) return void reply.code(501).send({ error: error.detail });
    const problem = toProblem(error, context.log.child(logFieldsOf(request)));
    sendProblem(reply, problem, { error: inOwnWords(problem.detail) });
  }

  function mount(prefix: string, [methods, path, access, handle]: Route): void {
    app.route<{ Params: { name?: string; "*"?: string }; Querystring: Request["query"] }>({
      method: methods.split(" ") as HTTPMethods[],
      url: prefix + path,
      errorHandler,
      onRequest: (request) => gate.admit(request, access, QUEUE),
      handler: (request, reply) =>
        gate.withBody(request, async (body = NO_BODY, by) => {
          const { params, query, ip, caller, declaredType } = request;
          const destination = WITH_DESTINATION.exec(withoutToken(request.originalUrl))?.[2] ?? "";
          if (!destination && handle !== lacking) new Options(request.headers).refuseRest(" on this route");
          const answer = await handle({
            ...{ destination, query, body, ip, caller, by },
            name: params.name ?? params["*"] ?? "",
            headers: Object.assign(request.raw.headers, { "content-type": declaredType }),
            hangUp: () => hangUpOf(reply),
            setStatus: (status) => reply.code(status),
            audit: (action, detail) => record({ key: by ?? null, queue: QUEUE, action, detail }),
          });
          return answer ?? {};
        }),
    });
  }

  const limits = new GroupLimits(context);
  const routes = [
    ...publishRoutes(context, limits),
    ...scheduleRoutes(context, limits),
    ...queueRoutes(context, limits),
    ...[messageRoutes, deadLetterRoutes, eventRoutes, flowRoutes, urlGroupRoutes, keyRoutes].flatMap((of) =>
      of(context),
    ),
  ];
  for (const route of routes) mount("/qstash/v2", route);
  mount("/qstash", ["GET POST PUT PATCH DELETE", "/*", "read", lacking]);
}
