import { type Hold, isLimited, type Queue } from "@belfry/shared/model";
import type { Store } from "../store.ts";
import { limiterShard } from "./permits.ts";

/** As permits.lua writes it. */
interface Limiter {
  workers: Record<string, { hold?: Hold; waitsUntilMs: number }>;
  openedAtMs?: number;
  probeAtMs?: number;
}

export interface Flow {
  /** Why the queue's due tasks wait, if they do. */
  hold?: Hold;
  /** Present while its breaker is open. */
  open?: { sinceMs: number; probeAtMs: number };
}

export async function readFlow(store: Store, queue: Queue): Promise<Flow> {
  const key = store.keys.ofShard(limiterShard(store, queue.name), "limiters");
  const stored = isLimited(queue.settings) && (await store.redis.command(key, "hget", key, queue.name));
  const { workers, openedAtMs, probeAtMs }: Limiter = stored ? JSON.parse(String(stored)) : { workers: {} };
  const open = queue.settings.breaker && openedAtMs && probeAtMs ? { sinceMs: openedAtMs, probeAtMs } : undefined;
  const waiting = Object.values(workers).find(
    ({ hold, waitsUntilMs }) =>
      (hold === "rate" || hold === "concurrency") && queue.settings[hold] && waitsUntilMs > store.clock.nowMs(),
  );
  return { open, hold: queue.paused ? "paused" : open ? "breaker" : waiting?.hold };
}
