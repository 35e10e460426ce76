import type { IncomingMessage } from "node:http";
import { counter, type Log, randomText } from "@belfry/shared/platform";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { isApiPath } from "./gate.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** Of the task that it created or changed. */
    taskId: string | undefined;
  }
}

/** The caller's own, where it is plain enough to stand in a header and a log. */
export function requestIdOf({ headers }: IncomingMessage): string {
  const given = headers["x-request-id"];
  return typeof given === "string" && /^[\w.:=+/-]{1,128}$/.test(given) ? given : randomText(16);
}

export function logFieldsOf(request: FastifyRequest): object {
  const { queue, id } = (request.params ?? {}) as { queue?: string; id?: string };
  const path = request.routeOptions.url ?? "";
  return {
    requestId: request.id,
    route: `${request.method} ${path}`,
    queue,
    taskId: request.taskId ?? (path.includes("/tasks/") ? id : undefined),
    scheduleId: path.includes("/schedules/") ? id : undefined,
    traceparent: request.headers.traceparent?.slice(0, 55),
  };
}

/** Counts every request under /v1 and /qstash, and at the debug level logs it. */
export function observeRequests(app: FastifyInstance, log: Log): void {
  const requests = counter("belfry_requests_total", "Requests under /v1 and /qstash, by the class of their status.", {
    status: ["2xx", "4xx", "5xx"],
  });
  app.decorateRequest("taskId");
  app.addHook("onResponse", (request, { statusCode: status }, done) => {
    if (isApiPath(request.url)) {
      requests.inc({ status: status < 400 ? "2xx" : status < 500 ? "4xx" : "5xx" });
      if (log.isLevelEnabled("debug")) log.debug({ ...logFieldsOf(request), status }, "answered a request");
    }
    done();
  });
}
