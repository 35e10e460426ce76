import { LRUCache } from "lru-cache";
import { type Duration, durationMs } from "../duration.ts";
import { DAY_MS, limits, SECOND_MS } from "../limits.ts";
import type { Dialect } from "./cron/dialects.ts";
import { rateOf, readPattern } from "./cron/read.ts";
import { cronRule } from "./cron/rule.ts";
import { type Calendar, type Exceptions, exceptionsOf, readCalendar } from "./rrule/calendar.ts";
import { dayPreparations } from "./rrule/days.ts";
import { readParts } from "./rrule/parts.ts";
import { rruleRule } from "./rrule/rule.ts";
import type { WallRule } from "./wall-rule.ts";
import { nextInZone, offsetAtMs } from "./zone.ts";

export const RULE_KINDS = ["cron", "every", "rrule"] as const;

/** When a schedule fires. */
export interface Timing {
  kind: (typeof RULE_KINDS)[number];
  rule: string;
  dialect?: Dialect;
  timezone: string;
  /** Both are included. */
  startAtMs?: number;
  endAtMs?: number;
  /** When the rule was given. With no `startAtMs` it counts from then, and first fires after then. */
  givenAtMs: number;
  /** Where an rrule's own COUNT or UNTIL ends it. */
  untilMs?: number;
}

interface Compiled {
  rule: WallRule;
  exceptions?: Exceptions;
  /** The last answer holds for any time from `fromMs` up to itself. Most schedules share their rule with many. */
  fromMs: number;
  nextMs?: number;
}

/** Well short of the years that four digits cannot write. */
const END_OF_TIME_MS = Date.UTC(2999, 0, 1);

const crons = new LRUCache<string, WallRule, Timing>({
  max: 2000,
  memoMethod: (_key, _stale, { context: { rule, dialect } }) => cronRule(readPattern(rule, dialect)),
});
const compiled = new LRUCache<string, Compiled, () => Omit<Compiled, "fromMs">>({
  max: 20_000,
  // An rrule's dates make it many times as large.
  maxSize: 16 * 1024 * 1024,
  sizeCalculation: (_, key) => key.length,
  memoMethod: (_key, _stale, { context: make }) => ({ ...make(), fromMs: Number.POSITIVE_INFINITY }),
});

/** Of a rule that goes by real time. */
export const intervalOf = ({ kind, rule, dialect }: Timing): Duration | undefined =>
  kind === "every" ? (rule as Duration) : dialect && rateOf(rule);

const startMsOf = ({ startAtMs, givenAtMs }: Timing): number =>
  (startAtMs === undefined ? Math.floor(givenAtMs / SECOND_MS) : Math.ceil(startAtMs / SECOND_MS)) * SECOND_MS;

/** A DTSTART may name a time that the clocks skip, which no instant stands for. */
export function startWallMsOf(timing: Timing, { start }: Calendar): number {
  return start?.wallMs ?? startMsOf(timing) + offsetAtMs(timing.timezone, startMsOf(timing));
}

function compile(timing: Timing): Compiled {
  const { kind, rule, dialect, timezone, startAtMs } = timing;
  if (kind === "cron") {
    const key = `${dialect} ${rule}`;
    return compiled.memo(`${timezone} ${key}`, { context: () => ({ rule: crons.memo(key, { context: timing }) }) });
  }
  const isRound = startAtMs === undefined;
  return compiled.memo(`${isRound}:${startMsOf(timing)}:${timezone} ${rule}`, {
    context() {
      const calendar = readCalendar(rule);
      const startWallMs = startWallMsOf(timing, calendar);
      const exceptions = exceptionsOf(calendar, timezone, startWallMs);
      return { rule: rruleRule(readParts(calendar.rrule), startWallMs, isRound), exceptions };
    },
  });
}

/** Short steps after which `nextRun` is quick. A caller that must stay responsive runs them first, with pauses. */
export function preparationsOf(timing: Timing): (() => unknown)[] {
  if (timing.kind !== "rrule") return [];
  const calendar = readCalendar(timing.rule);
  const start = new Date(startWallMsOf(timing, calendar));
  return [...dayPreparations(readParts(calendar.rrule), start), () => compile(timing)];
}

function nextOfRule(known: Compiled, zone: string, fromMs: number): number | undefined {
  if (fromMs < known.fromMs || fromMs >= (known.nextMs ?? known.fromMs + DAY_MS)) {
    known.nextMs = nextInZone(known.rule, zone, fromMs);
    known.fromMs = fromMs;
  }
  return known.nextMs;
}

/** COUNT and UNTIL end the RRULE, and not the dates that are added to it. */
function nextOfCalendar(timing: Timing, afterMs: number, lastMs: number): number | undefined {
  const known = compile(timing);
  const ruleEndMs = Math.min(timing.untilMs ?? lastMs, lastMs);
  // Each turn passes one excluded date.
  for (let fromMs = afterMs; ; ) {
    const ofRuleMs = fromMs < ruleEndMs ? nextOfRule(known, timing.timezone, fromMs) : undefined;
    const addedMs = known.exceptions?.addedMs.find((atMs) => atMs > fromMs);
    const nextMs = ofRuleMs !== undefined && ofRuleMs <= Math.min(ruleEndMs, addedMs ?? ruleEndMs) ? ofRuleMs : addedMs;
    const excludedUntilMs = nextMs === undefined ? undefined : known.exceptions?.excludedUntil(nextMs);
    if (excludedUntilMs === undefined) return nextMs;
    fromMs = excludedUntilMs;
  }
}

/** The first occurrence after `afterMs`, if there is one within 100 years. */
export function nextRun(timing: Timing, afterMs: number): number | undefined {
  const { startAtMs, givenAtMs, endAtMs = Number.POSITIVE_INFINITY } = timing;
  const fromMs = Math.max(afterMs, startAtMs === undefined ? givenAtMs : startAtMs - 1);
  const lastMs = Math.min(endAtMs, fromMs + limits.aheadMs, END_OF_TIME_MS);
  if (fromMs >= lastMs) return undefined;
  const every = intervalOf(timing);
  const [originMs, everyMs] = [startAtMs ?? givenAtMs, every && durationMs(every)];
  const nextMs = everyMs
    ? originMs + (Math.floor((fromMs - originMs) / everyMs) + 1) * everyMs
    : nextOfCalendar(timing, fromMs, lastMs);
  return nextMs !== undefined && nextMs <= lastMs ? nextMs : undefined;
}

/** The last occurrence up to `toMs`, given one that is. By bisection, since a year's outage may have millions. */
export function latestRun(timing: Timing, knownMs: number, toMs: number): number {
  let [latestMs, highMs] = [knownMs, toMs];
  for (let fromMs = knownMs; latestMs < highMs; fromMs = Math.floor((latestMs + highMs) / 2)) {
    const nextMs = nextRun(timing, fromMs);
    if (nextMs !== undefined && nextMs <= highMs) latestMs = nextMs;
    else highMs = fromMs;
  }
  return latestMs;
}

/** The last occurrence before `beforeMs`. It looks ever further back, so a frequent rule costs little. */
export function runBefore(timing: Timing, beforeMs: number): number | undefined {
  const firstMs = timing.startAtMs ?? timing.givenAtMs;
  for (let backMs = SECOND_MS; ; backMs *= 8) {
    const knownMs = nextRun(timing, beforeMs - backMs - 1);
    if (knownMs !== undefined && knownMs < beforeMs) return latestRun(timing, knownMs, beforeMs - 1);
    if (beforeMs - backMs <= firstMs) return undefined;
  }
}
