import { once } from "node:events";
import { createServer } from "node:http";
import { until } from "./until.ts";

/** A server that records deliveries. `target(answer)` makes a path with behaviour and a record of its own. */
export async function startReceiver({ host = "127.0.0.1" } = {}) {
  const targets = new Map();
  const server = createServer((request, response) => {
    const [atMs, chunks] = [Date.now(), []];
    request.on("data", (chunk) => chunks.push(chunk)).on("end", () => receive(request, response, atMs, chunks));
  });
  async function receive(request, response, atMs, chunks) {
    const target = targets.get(/^\/\d+/.exec(request.url)?.[0]);
    if (!target) return response.writeHead(404).end();
    const { headers, method, url } = request;
    const delivery = {
      atMs,
      headers,
      method,
      url,
      response,
      id: decodeURIComponent(String(headers["belfry-task-id"])),
      attempt: Number(headers["belfry-attempt"]),
      latenessMs: atMs - Date.parse(String(headers["belfry-run-at"])),
      bytes: Buffer.concat(chunks),
      body: Buffer.concat(chunks).toString(),
    };
    target.deliveries.push(delivery);
    // A status, or nothing to leave the reply to the test.
    const status = await target.answer(delivery);
    if (typeof status === "number") response.writeHead(status).end();
  }
  await once(server.listen({ port: 0, host, backlog: 4096 }), "listening");
  const { port } = server.address();

  return {
    port,
    target(answer = (_delivery) => 200) {
      const path = `/${targets.size}`;
      const deliveries = [];
      const target = {
        answer,
        deliveries,
        url: `http://${host}:${port}${path}`,
        received: (count = 1, withinMs?) => until(() => deliveries.length >= count && deliveries, withinMs),
      };
      targets.set(path, target);
      return target;
    },
    close: () => server.close().closeAllConnections(),
  };
}

/** For a target that keeps its requests open. */
export const hang = () => undefined;
