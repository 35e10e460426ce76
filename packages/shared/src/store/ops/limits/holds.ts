import { type Hold, isLimited, type Queue, STALL_MS } from "@belfry/shared/model";
import { readJson, type Store } from "../../runtime/index.ts";
import { countOpen } from "../pull/by-partition.ts";
import { limiterShard } from "./permits.ts";

/** As permits.lua writes it. */
interface Limiter {
  workers: Record<string, { hold?: Hold; waitsUntilMs: number; oldestMs: number }>;
  openedAtMs?: number;
  probeAtMs?: number;
  nextSlotMs?: number;
}

export interface Flow {
  /** Why the queue's due tasks wait, if they do. */
  hold?: Hold;
  /** Present while its breaker is open. */
  open?: { sinceMs: number; probeAtMs: number };
}

const NO_LIMITER: Limiter = { workers: {} };

async function readLimiter(store: Store, queue: string): Promise<Limiter> {
  const key = store.keys.ofShard(limiterShard(store, queue), "limiters");
  return (await readJson<Limiter>(store, "hget", key, queue)) ?? NO_LIMITER;
}

/** Whether a worker is waiting for permits, with tasks as late as stalled ones. The queue then has none to spare. */
export async function isBehindItsLimit(store: Store, queue: string): Promise<boolean> {
  const { workers } = await readLimiter(store, queue);
  const nowMs = store.clock.nowMs();
  return Object.values(workers).some(
    ({ hold, waitsUntilMs, oldestMs }) => hold && waitsUntilMs > nowMs && oldestMs + STALL_MS <= nowMs,
  );
}

export async function readFlow(store: Store, queue: Queue): Promise<Flow> {
  const limiter = isLimited(queue.settings) ? await readLimiter(store, queue.name) : NO_LIMITER;
  const { workers, openedAtMs, probeAtMs, nextSlotMs = 0 } = limiter;
  const open = queue.settings.breaker && openedAtMs && probeAtMs ? { sinceMs: openedAtMs, probeAtMs } : undefined;
  const waiting = Object.values(workers).find(
    ({ hold, waitsUntilMs }) =>
      (hold === "rate" || hold === "concurrency") && queue.settings[hold] && waitsUntilMs > store.clock.nowMs(),
  );
  if (queue.paused || store.isPaused) return { open, hold: "paused" };
  if (open) return { open, hold: "breaker" };
  return { hold: waiting?.hold ?? (queue.settings.pull && (await pullHold(store, queue, nextSlotMs))) };
}

/** The limiter hears of a pull queue only while a take waits. */
async function pullHold(store: Store, { name, settings }: Queue, nextSlotMs: number): Promise<Hold> {
  if (settings.rate && nextSlotMs > store.clock.nowMs()) return "rate";
  return settings.concurrency && (await countOpen(store, name)) >= settings.concurrency ? "concurrency" : "consumer";
}
