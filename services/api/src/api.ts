import type { AddressInfo } from "node:net";
import { Problem } from "@belfry/shared/input";
import { type Address, registry, renderReadings } from "@belfry/shared/platform";
import { FORMAT, type Store } from "@belfry/shared/store";
import fastify from "fastify";
import { auditor } from "./access/auditor.ts";
import { Authenticator } from "./access/authenticator.ts";
import { maySee } from "./access/caller.ts";
import { refuseForeign } from "./access/origin.ts";
import { type ApiParts, openContext } from "./context.ts";
import { serveDashboard } from "./http/dashboard.ts";
import { refuseConnection, sendProblem, toProblem } from "./http/errors.ts";
import { Gate, isApiPath } from "./http/gate.ts";
import { mountRoutes, unknownRoute } from "./http/mount.ts";
import { logFieldsOf, observeRequests, requestIdOf } from "./http/observe.ts";
import { serveReference } from "./http/reference.ts";
import { traceRequests } from "./http/trace.ts";
import { storeReadings } from "./metrics/store-readings.ts";
import { mountQStash, withoutDestination } from "./qstash/mount.ts";
import { allRoutes } from "./routes/all.ts";
import { UPGRADE_PATH } from "./routes/cluster.ts";

export interface ApiOptions extends ApiParts {
  listen: Address;
  /** How long an idle connection stays open. */
  keepAliveMs: number;
  /** Names besides localhost that an api with no key answers to. */
  allowedHosts: string[];
  /** False until the store has been checked. Nothing may be written to it before. */
  isOpen(): boolean;
  isReady(): Promise<boolean>;
  /** The process's own metrics. */
  scrape(): Promise<string>;
}

export interface Api {
  port: number;
  /** Lets requests in progress finish. */
  close(): Promise<void>;
}

const PROBES = new Set(["/healthz", "/readyz", "/metrics"]);
const CLOSE_WITHIN_MS = 5000;

const STANDING_BY = "The api stands by, since the store has an older format. Run `belfry upgrade`.";

const notReady = ({ format }: Store, otherwise: string): Problem =>
  new Problem("store_unavailable", format < FORMAT ? STANDING_BY : otherwise);

export async function startApi(options: ApiOptions): Promise<Api> {
  const { log } = options;
  const app = fastify({
    requestTimeout: 60_000,
    keepAliveTimeout: options.keepAliveMs,
    // Longer than any URL, so that an id past its limit gets a 400 that says so.
    routerOptions: { maxParamLength: 16_384, ignoreTrailingSlash: true },
    rewriteUrl: withoutDestination,
    genReqId: requestIdOf,
    return503OnClosing: false,
    frameworkErrors: (error, _, reply) => sendProblem(reply, toProblem(error, log)),
    clientErrorHandler: refuseConnection,
  });
  app.setErrorHandler((error, request, reply) => sendProblem(reply, toProblem(error, log.child(logFieldsOf(request)))));
  app.setNotFoundHandler((request, reply) => {
    const { problem, allow } = unknownRoute(app, request.url);
    sendProblem(allow.length > 0 ? reply.header("allow", allow.join(", ")) : reply, problem);
  });
  observeRequests(app, log);
  if (options.tracing) traceRequests(app, options.tracing);
  app.addHook("onRequest", (request, reply, done) => {
    reply.header("x-request-id", request.id);
    const path = request.routeOptions.url ?? "";
    // An orchestrator and Prometheus call by the pod's address.
    const foreign =
      options.adminKey || PROBES.has(path) ? undefined : refuseForeign(request.headers, options.allowedHosts);
    if (foreign) sendProblem(reply, foreign);
    else if (isApiPath(path) && path !== UPGRADE_PATH && !options.isOpen())
      sendProblem(reply, notReady(options.store, "The api is waiting for Redis. Try again shortly."));
    else done();
  });

  const authenticator = new Authenticator(options.store, options.adminKey);
  const stopping = new AbortController();
  const context = openContext(options, stopping.signal);
  const [gate, record] = [new Gate(app, authenticator, context.rates), auditor(options)];
  const routes = allRoutes(context, authenticator);
  mountRoutes(app, routes, gate, record);
  mountQStash(app, context, gate, record);

  app.get("/healthz", async () => ({ status: "ok" }));
  app.get("/readyz", async () => {
    if (await options.isReady()) return { status: "ok" };
    throw notReady(options.store, "Belfry is starting or stopping, or Redis is away or short of replicas.");
  });

  app.get("/metrics", async ({ headers }, reply) => {
    // Anybody may read the totals. Queues' names go only to those who could list them.
    const isForeign = !options.adminKey && refuseForeign(headers, options.allowedHosts);
    const caller = isForeign ? undefined : await authenticator.identify(headers.authorization).catch(() => undefined);
    const readings = await storeReadings(
      options.store,
      options.isOpen() ? context.survey() : undefined,
      (queue) => caller !== undefined && maySee(caller, queue),
    );
    reply.type(registry.contentType);
    return `${await options.scrape()}\n${await renderReadings(readings)}`;
  });

  serveDashboard(app);
  await serveReference(app, routes);

  await app.listen(options.listen);
  return {
    port: (app.server.address() as AddressInfo).port,
    async close() {
      stopping.abort();
      const impatient = setTimeout(() => app.server.closeAllConnections(), CLOSE_WITHIN_MS);
      // A kept-alive connection turns idle only after its request, which `close` alone would wait out.
      const sweeper = setInterval(() => app.server.closeIdleConnections(), 50);
      await app.close();
      clearTimeout(impatient);
      clearInterval(sweeper);
    },
  };
}
