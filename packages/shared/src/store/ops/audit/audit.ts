import { limits } from "@belfry/shared/model";
import { metaScript, readList, type Store } from "../../runtime/index.ts";

const append = metaScript<object>("append-audit", { acknowledges: true });

/** Apart, so that a flood of changes to schedules cannot push out who made a key. */
const TRAILS = ["audit", "audit_of_work"] as const;
export type Trail = (typeof TRAILS)[number];

export const trailOf = ({ action, detail }: AuditEntry): Trail =>
  /^(schedules?|tasks)\./.test(action) || "group" in detail ? "audit_of_work" : "audit";

export interface AuditEntry {
  /** Null where there are no keys. */
  key: string | null;
  action: string;
  queue: string | null;
  detail: object;
}

export interface AuditSearch {
  accepts(entry: AuditEntry): boolean;
  fromMs?: number;
  toMs?: number;
  /** The last page's `next`. */
  before?: number;
  limit: number;
}

const PLACES_PER_MS = 1000;
const ENTRIES_PER_READ = 500;
const MAX_READS = 10;

export async function appendAudit(store: Store, trail: Trail, entries: AuditEntry[]): Promise<void> {
  const texts = entries.map((entry) => JSON.stringify(entry));
  const input = { texts, most: limits.auditEntries, keepMs: limits.auditMs };
  await append(store, input, (name) => name === "trail" && store.keys.meta(trail));
}

/** The newest entries of both trails that lie below a place. */
async function readBelow(store: Store, below: number, least: number) {
  const range = [`(${below}`, least, "BYSCORE", "REV", "LIMIT", 0, ENTRIES_PER_READ];
  const lists = await Promise.all(TRAILS.map((name) => readList(store, "zrange", store.keys.meta(name), ...range)));
  return lists
    .flatMap((lines) => lines.map((line) => ({ place: Number.parseInt(line, 10), line })))
    .sort((a, b) => b.place - a.place)
    .slice(0, ENTRIES_PER_READ);
}

/** One bounded step of a search, newest first. It may find nothing and still have a `next`. */
export async function readAudit(
  store: Store,
  { accepts, fromMs = 0, toMs, before = Number.MAX_SAFE_INTEGER, limit }: AuditSearch,
): Promise<{ found: (AuditEntry & { atMs: number })[]; next?: number }> {
  const found: (AuditEntry & { atMs: number })[] = [];
  const least = Math.max(fromMs, Math.floor(store.clock.nowMs()) - limits.auditMs) * PLACES_PER_MS;
  let next = toMs === undefined ? before : Math.min(before, (toMs + 1) * PLACES_PER_MS);
  for (let reads = 0; reads < MAX_READS; reads++) {
    const lines = await readBelow(store, next, least);
    for (const { place, line } of lines) {
      const entry: AuditEntry = JSON.parse(line.slice(line.indexOf(" ")));
      if (accepts(entry) && found.length === limit) return { found, next };
      if (accepts(entry)) found.push({ ...entry, atMs: Math.floor(place / PLACES_PER_MS) });
      next = place;
    }
    if (lines.length < ENTRIES_PER_READ) return { found };
  }
  return { found, next };
}
