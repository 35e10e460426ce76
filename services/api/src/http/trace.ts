import type { IncomingHttpHeaders } from "node:http";
import type { Trace } from "@belfry/shared/model";
import type { Tracing } from "@belfry/shared/platform";
import type { FastifyInstance } from "fastify";
import { isApiPath } from "./gate.ts";

const TRACEPARENT = /^(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;
/** The whole entries that fit the 512 characters which the W3C asks to be passed on. */
const TRACESTATE = /^[\t\x20-\x7e]{1,512}(?=,|$)/;

/** A malformed trace context is ignored, as the W3C says. */
export function traceOf({ traceparent, tracestate = "" }: IncomingHttpHeaders): Trace {
  if (typeof traceparent !== "string" || !TRACEPARENT.test(traceparent)) return {};
  return { traceparent, tracestate: TRACESTATE.exec(String(tracestate))?.[0] };
}

/** A span for every request under /v1 and /qstash. The tasks that a request creates get that span as their parent. */
export function traceRequests(app: FastifyInstance, tracing: Tracing): void {
  app.addHook("onRequest", (request, reply, done) => {
    const { method, headers } = request;
    const route = request.routeOptions.url?.replace(/:(\w+)/g, "{$1}");
    if (!route || !isApiPath(route)) return done();
    const parent = traceOf(headers);
    const span = tracing.begin({
      name: `${method} ${route}`,
      kind: "SERVER",
      parent,
      attributes: {
        "http.request.method": method,
        "http.route": route,
        "url.scheme": request.protocol,
        // The query is left out, since a search may have an error's text in it.
        "url.path": request.url.split("?", 1)[0],
        "belfry.queue": (request.params as { queue?: string }).queue?.slice(0, 100),
        "belfry.request.id": request.id,
      },
    });
    Object.assign(request.raw.headers, { traceparent: span.traceparent, tracestate: parent.tracestate });
    // Also where the caller has hung up, which Fastify's own hook leaves out.
    reply.raw.once("close", () => {
      const status = reply.raw.writableFinished ? reply.statusCode : undefined;
      const attributes = { "http.response.status_code": status, "belfry.task.id": request.taskId };
      span.end(attributes, status && status >= 500 ? String(status) : undefined);
    });
    done();
  });
}
