import { clockChanges, DAY_MS, HOUR_MS, offsetAtMs } from "@belfry/shared/model";
import { LRUCache } from "lru-cache";
import type { Store } from "../../runtime/index.ts";

const BEHIND_MS = 30 * DAY_MS;
const AHEAD_MS = 2 * 366 * DAY_MS;

const supplied = new WeakMap<Store, LRUCache<string, Promise<unknown>>>();
const tables = new LRUCache<string, string, { zone: string; atMs: number }>({
  max: 1000,
  memoMethod: (_key, _stale, { context }) => tableOf(context.zone, context.atMs),
});

/** As zones.lua reads it: the stretches of time in which the zone keeps one offset. */
function tableOf(zone: string, madeAtMs: number): string {
  const [fromMs, toMs] = [madeAtMs - BEHIND_MS, madeAtMs + AHEAD_MS];
  const changes = clockChanges(zone, fromMs, toMs).filter(({ atMs }) => atMs <= toMs);
  const periods = changes.map(({ atMs, offsetBeforeMs }) => ({ untilMs: atMs, offsetMs: offsetBeforeMs }));
  periods.push({ untilMs: toMs, offsetMs: offsetAtMs(zone, toMs) });
  return JSON.stringify({ madeAtMs, fromMs, periods });
}

const thisHour = ({ clock }: Store): number => Math.floor(clock.nowMs() / HOUR_MS) * HOUR_MS;

export function writeZone(store: Store, partition: number, zone: string): Promise<unknown> {
  const atMs = thisHour(store);
  const table = tables.memo(`${atMs} ${zone}`, { context: { zone, atMs } });
  return store.redis.commandEvenIfFull(store.keys.ofPartition(partition, "zones"), "hset", zone, table);
}

/**
 * Before hours in this zone are stored, so that their tasks are placed at once. It never fails: where a partition lacks the
 * zone, its tasks wait a second for a poller to supply it.
 */
export function supplyZone(store: Store, zone: string): Promise<unknown> {
  const recent = supplied.get(store) ?? new LRUCache({ max: 1000 });
  const key = `${thisHour(store)} ${zone}`;
  const writing = recent.get(key) ?? Promise.allSettled(store.keys.partitions.map((id) => writeZone(store, id, zone)));
  supplied.set(store, recent.set(key, writing));
  return writing;
}
