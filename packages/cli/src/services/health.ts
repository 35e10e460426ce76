import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { type Address, registry } from "@belfry/shared/platform";
import { explainListenError } from "./listen-error.ts";

export interface Signals {
  isReady(): Promise<boolean>;
  scrape(): Promise<string>;
}

/** The probes and metrics of a poller or a worker. */
export async function serveHealth(listen: Address, { isReady, scrape }: Signals): Promise<Server> {
  const server = createServer(async (request, response) => {
    const path = request.url?.split("?")[0];
    if (path === "/metrics") {
      response.writeHead(200, { "content-type": registry.contentType }).end(await scrape());
      return;
    }
    const known = path === "/healthz" || path === "/readyz";
    const ok = known && (path === "/healthz" || (await isReady()));
    response.writeHead(ok ? 200 : known ? 503 : 404, { "content-type": "application/json" });
    response.end(JSON.stringify({ status: ok ? "ok" : known ? "not ready" : "not found" }));
  });
  await once(server.listen(listen), "listening").catch((error) => explainListenError(error, listen));
  return server;
}
