import { once } from "node:events";
import { createServer } from "node:http";
import { draw, pick } from "./random.ts";

const MEGABYTE = Buffer.alloc(1024 * 1024, "x");

/** How long a worker reads a body that does not end. Only then has it got its answer. */
const DRIP_READ_MS = 1000;

/** Each answers with a status, or with nothing where it sends none. */
const HOSTILE = {
  hang: () => undefined,
  reset: (response) => void response.socket.resetAndDestroy(),
  drip(response) {
    const timer = setInterval(() => response.write("."), 100);
    response
      .writeHead(200)
      .on("close", () => clearInterval(timer))
      .flushHeaders();
    return 200;
  },
  gigabytes(response) {
    let left = 4096;
    const pour = () => (response.destroyed || left-- === 0 ? response.end() : response.write(MEGABYTE, pour));
    response.writeHead(500);
    pour();
    return 500;
  },
};

/** The receiver of a fault run: sometimes slow or failing, and on request hostile. It writes into the tasks' histories. */
export async function startTarget(taskOf, host = "127.0.0.1") {
  const target = { url: "", hostile: false, maxClockErrorMs: 0, close: () => server.close().closeAllConnections() };
  const server = createServer((request, response) => {
    const atMs = Date.now();
    let body = "";
    request.on("data", (chunk) => {
      body += chunk;
    });
    request.on("end", () => {
      const {
        "belfry-task-id": id,
        "belfry-attempt": attempt,
        "webhook-id": webhookId,
        "webhook-timestamp": timestamp,
      } = request.headers;
      const delivery = {
        webhookId,
        revision: Number(body),
        attempt: Number(attempt),
        sentAtMs: timestamp * 1000,
        atMs,
        answeredAtMs: undefined,
        status: undefined,
        closedAtMs: undefined,
      };
      const { deliveries, group } = taskOf(id);
      deliveries.push(delivery);
      const close = () => (delivery.closedAtMs ??= Date.now());
      response.on("close", close);
      target.maxClockErrorMs = Math.max(target.maxClockErrorMs, Math.abs(atMs - delivery.sentAtMs));
      const luck = draw("answer", id, body, attempt);
      const hostility = target.hostile && luck > 0.8 && pick(Object.values(HOSTILE), "hostile", id);
      const answered = (status) =>
        status &&
        close() &&
        Object.assign(delivery, { status, answeredAtMs: Date.now() + (hostility === HOSTILE.drip ? DRIP_READ_MS : 0) });
      const answer = (status) => answered(response.writeHead(status).end().statusCode);

      if (hostility === HOSTILE.reset) close();
      if (hostility) answered(hostility(response));
      else if (luck < 0.002) answer(410);
      else if (luck < 0.04) answer(500);
      else if (luck < 0.1) setTimeout(answer, 100 + 4000 * luck, 200);
      // Long enough for two requests of a group to overlap, if they are let.
      else if (group) setTimeout(answer, 20, 200);
      else answer(200);
    });
  });
  await once(server.listen({ port: 0, host, backlog: 4096 }), "listening");
  target.url = `http://${host}:${server.address().port}/`;
  return target;
}
