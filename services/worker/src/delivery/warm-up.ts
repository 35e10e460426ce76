import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Task } from "@belfry/shared/model";
import { TargetGuard } from "@belfry/shared/platform";
import { newSecret, type StoreClock } from "@belfry/shared/store";
import { Deliverer } from "./deliverer.ts";

const REHEARSALS = 6000;
const AT_ONCE = 8;
const WITHIN_MS = 3000;

/**
 * Rehearses deliveries against a loopback server of its own. A new worker gets its full share of traffic at once, and
 * on a small machine, compiling the HTTP client under that load makes the first seconds' tasks late.
 */
export async function warmUp(clock: StoreClock, signal: AbortSignal): Promise<void> {
  const server = createServer((request, response) => request.resume().on("end", () => response.end()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const guard = new TargetGuard({ namespace: "", hasKafka: false, ownServers: () => [] });
  const deliverer = new Deliverer({ namespace: "", guard }, clock);
  const settings = {
    target: { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` },
    timeout: "1s",
  } as const;
  const queue = { name: "rehearsal", version: 0, createdAtMs: 0, settings, secrets: [{ secret: newSecret() }] };
  const task = {
    id: "rehearsal",
    webhookId: "rehearsal",
    runAtMs: 0,
    attemptsEnded: 0,
    spec: {},
    payload: Buffer.from("{}"),
  } as Task;

  const untilMs = performance.now() + WITHIN_MS;
  async function rehearse(): Promise<void> {
    for (let n = 0; n < REHEARSALS / AT_ONCE && performance.now() < untilMs && !signal.aborted; n++) {
      await deliverer.deliver({ task, queueName: queue.name, queue, startedAtMs: 0 }, { maySend: () => true });
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, rehearse));
  await deliverer.close();
  server.close();
}
