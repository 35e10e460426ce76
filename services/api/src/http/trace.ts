import type { Tracing } from "@belfry/shared/platform";
import type { FastifyInstance } from "fastify";
import { traceparentOf } from "../tasks/draft.ts";

/** A span for every request under /v1. The tasks that a request creates get that span as their parent. */
export function traceRequests(app: FastifyInstance, tracing: Tracing): void {
  app.addHook("onRequest", (request, reply, done) => {
    const { method, headers } = request;
    const route = request.routeOptions.url?.replace(/:(\w+)/g, "{$1}");
    if (!route?.startsWith("/v1/")) return done();
    const span = tracing.begin({
      name: `${method} ${route}`,
      kind: "SERVER",
      traceparent: traceparentOf(headers),
      attributes: {
        "http.request.method": method,
        "http.route": route,
        "belfry.queue": (request.params as { queue?: string }).queue?.slice(0, 100),
        "belfry.request.id": request.id,
      },
    });
    request.raw.headers.traceparent = span.traceparent;
    // Also where the caller has hung up, which Fastify's own hook leaves out.
    reply.raw.once("close", () => {
      const status = reply.raw.writableFinished ? reply.statusCode : undefined;
      const attributes = { "http.response.status_code": status, "belfry.task.id": request.taskId };
      span.end(attributes, status && status >= 500 ? `HTTP ${status}` : undefined);
    });
    done();
  });
}
