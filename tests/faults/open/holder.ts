import { setTimeout as pause } from "node:timers/promises";
import { startReceiver } from "@belfry/tests/receiver";
import { draw } from "../random.ts";

/**
 * A receiver that answers 202, and then works as a consumer does. It tells the same events. A few of its attempts go
 * silent for two leases, as if their process were frozen, and a few for good.
 */
export async function startHolder(apis, leaseMs: number) {
  const [receiver, events] = [await startReceiver(), []];
  let [turn, held, isStopped] = [0, 0, false];

  /** Tries each api in turn, until it has a definite answer. */
  async function report(verb, body) {
    for (; !isStopped; await pause(200)) {
      const reply = await apis[turn++ % apis.length].report(verb, body).catch(() => undefined);
      if (reply?.status < 500) return reply.body;
    }
    return {};
  }

  async function hold({ id, attempt, headers, body, atMs }) {
    const [token, payload, luck] = [headers["belfry-attempt-token"], JSON.parse(body), draw("holder", held++)];
    events.push({ token, id, attempt, arrivedAtMs: atMs });
    if (luck < 0.02) return;
    // Only a heartbeat's answer says that the lease is this holder's.
    for (let beat = 0; beat === 0 || Date.now() < atMs + payload.workMs; beat++) {
      const { leaseExpiresAt } = await report("heartbeat", { token });
      if (!leaseExpiresAt) return;
      const untilMs = Date.parse(leaseExpiresAt);
      events.push({ token, untilMs, ...(beat === 0 && { fromMs: untilMs - leaseMs }) });
      await pause(luck < 0.04 ? 2 * leaseMs : Math.min(payload.workMs, leaseMs / 4));
    }
    events.push({ token, reportedAtMs: Date.now() });
    if (Date.now() < payload.notBeforeMs) await report("snooze", { token, runAt: payload.notBeforeMs });
    else if (attempt <= payload.failures) await report("fail", { token });
    else await report("succeed", { token, result: id });
  }

  const { url } = receiver.target((delivery) => {
    void hold(delivery);
    return 202;
  });
  return {
    url,
    events: () => events,
    stop() {
      isStopped = true;
      receiver.close();
    },
  };
}
