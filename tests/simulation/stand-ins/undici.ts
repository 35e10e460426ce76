// Hands a worker's requests to workload/targets.ts.
import { world } from "../world/world.ts";

export class Pool {}
export class Client {}
export function buildConnector() {}

export class Agent {
  dispatch({ origin, path, headers, body }, handler): void {
    const worker = world.current;
    world.emit("sends", { script: "request", by: worker });
    // Connecting takes a moment, in which the worker may freeze.
    worker.soon(() => {
      const request = {
        origin,
        path,
        headers,
        body: String(body),
        by: worker,
        sentAtMs: world.nowMs,
        closedAtMs: undefined,
      };
      const close = () => (request.closedAtMs ??= world.nowMs);
      handler.onRequestStart({ abort: close });
      if (request.closedAtMs !== undefined) return;
      // With no status, the connection breaks. It answers whether the worker was still there.
      function respond(status?: number, replyHeaders = {}, replyBody = ""): boolean {
        if (request.closedAtMs !== undefined || worker.isDead) return false;
        close();
        worker.soon(() => {
          if (!status) return handler.onResponseError({}, Object.assign(new Error("reset"), { code: "ECONNRESET" }));
          handler.onResponseStart({}, status, { "content-length": String(replyBody.length), ...replyHeaders });
          if (replyBody) handler.onResponseData({}, Buffer.from(replyBody));
          handler.onResponseEnd();
        });
        return true;
      }
      world.emit("request", request, respond);
    });
  }

  async close() {}
  async destroy() {}
}
