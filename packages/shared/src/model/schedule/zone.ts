import { LRUCache } from "lru-cache";
import { DAY_MS, limits, SECOND_MS } from "../limits.ts";
import type { WallRule } from "./wall-rule.ts";

const formats = new LRUCache<string, Intl.DateTimeFormat>({
  max: 1000,
  memoMethod: (timeZone) => new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }),
});
const changes = new LRUCache<string, Change, { zone: string; day: number }>({
  max: 50_000,
  memoMethod: (_key, _stale, { context }) => findChange(context.zone, context.day),
});

interface Change {
  /** Infinity where there is none. */
  atMs: number;
  offsetBeforeMs: number;
  offsetAfterMs: number;
}

/** `zone` is an IANA name, or an offset such as "+05:30". */
export function offsetAtMs(zone: string, atMs: number): number {
  const text = /^([+-]|UTC$)/.test(zone) ? zone : formats.memo(zone).format(atMs);
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /([+-])(\d\d):(\d\d)(?::(\d\d))?$/.exec(text) ?? [];
  return (sign === "-" ? -SECOND_MS : SECOND_MS) * (3600 * Number(hours) + 60 * Number(minutes) + Number(seconds));
}

/** The zone's clock change within a day either side of `atMs`. No zone has had two so close together. */
function changeAround(zone: string, atMs: number): Change {
  const day = Math.floor(atMs / DAY_MS);
  return changes.memo(`${day} ${zone}`, { context: { zone, day } });
}

function findChange(zone: string, day: number): Change {
  let [lowMs, highMs] = [(day - 1) * DAY_MS, (day + 2) * DAY_MS];
  const [offsetBeforeMs, offsetAfterMs] = [offsetAtMs(zone, lowMs), offsetAtMs(zone, highMs)];
  if (offsetBeforeMs === offsetAfterMs) return { atMs: Number.POSITIVE_INFINITY, offsetBeforeMs, offsetAfterMs };
  while (highMs - lowMs > SECOND_MS) {
    const middleMs = Math.floor((lowMs + highMs) / 2 / SECOND_MS) * SECOND_MS;
    if (offsetAtMs(zone, middleMs) === offsetBeforeMs) lowMs = middleMs;
    else highMs = middleMs;
  }
  return { atMs: highMs, offsetBeforeMs, offsetAfterMs };
}

/** Those from `fromMs` until at least `toMs`. */
export function clockChanges(zone: string, fromMs: number, toMs: number): Change[] {
  const found: Change[] = [];
  for (let day = Math.floor(fromMs / DAY_MS) + 1; (day - 1) * DAY_MS < toMs; day += 3)
    found.push(findChange(zone, day));
  return found.filter(({ atMs }) => atMs > fromMs && Number.isFinite(atMs));
}

/** As RFC 5545 reads a wall time: one that is shown twice is the first, and a skipped one has the offset before the gap. */
export function instantOf(zone: string, wallMs: number): number {
  const { atMs, offsetBeforeMs, offsetAfterMs } = changeAround(zone, wallMs);
  return wallMs - (wallMs < atMs + Math.max(offsetBeforeMs, offsetAfterMs) ? offsetBeforeMs : offsetAfterMs);
}

/** Right for an answer within a day of `afterMs`. A later one is right to within a clock change. */
function nextNearby(rule: WallRule, zone: string, afterMs: number): number | undefined {
  const change = changeAround(zone, afterMs);
  const [foundMs, shiftedMs] = [nextShown(rule, change, afterMs), nextShifted(rule, change, afterMs)];
  return shiftedMs !== undefined && shiftedMs < (foundMs ?? Number.POSITIVE_INFINITY) ? shiftedMs : foundMs;
}

/** The first of the skipped times, read with the offset before the gap. */
function nextShifted(
  rule: WallRule,
  { atMs, offsetBeforeMs, offsetAfterMs }: Change,
  afterMs: number,
): number | undefined {
  const gapMs = offsetAfterMs - offsetBeforeMs;
  if (rule.skipped !== "shifted" || gapMs <= 0 || afterMs >= atMs + gapMs) return undefined;
  const wallMs = rule.next(Math.max(afterMs, atMs - 1) + offsetBeforeMs);
  return wallMs !== undefined && wallMs < atMs + offsetAfterMs ? wallMs - offsetBeforeMs : undefined;
}

function nextShown(
  rule: WallRule,
  { atMs, offsetBeforeMs, offsetAfterMs }: Change,
  afterMs: number,
): number | undefined {
  if (afterMs < atMs) {
    const wallMs = rule.next(afterMs + offsetBeforeMs);
    if (wallMs === undefined && atMs === Number.POSITIVE_INFINITY) return undefined;
    if (wallMs !== undefined && wallMs - offsetBeforeMs < atMs) return wallMs - offsetBeforeMs;
    if (wallMs !== undefined && rule.skipped === "gap-end" && wallMs < atMs + offsetAfterMs) return atMs;
  }
  const shownMs = Math.max(afterMs, atMs - 1) + offsetAfterMs;
  const wallMs = rule.next(rule.repeats ? shownMs : Math.max(shownMs, atMs - 1 + offsetBeforeMs));
  return wallMs === undefined ? undefined : wallMs - offsetAfterMs;
}

/** The first instant after `afterMs` at which the rule fires in that zone. */
export function nextInZone(rule: WallRule, zone: string, afterMs: number): number | undefined {
  for (let fromMs = afterMs; fromMs < afterMs + limits.aheadMs; ) {
    const foundMs = nextNearby(rule, zone, fromMs);
    if (foundMs === undefined || foundMs <= fromMs + DAY_MS) return foundMs;
    fromMs = Math.max(fromMs + DAY_MS, foundMs - 2 * DAY_MS);
  }
  return undefined;
}
