import { LRUCache } from "lru-cache";
import { type Duration, durationMs } from "../duration.ts";
import { DAY_MS, limits, SECOND_MS } from "../limits.ts";
import { cronRule } from "./cron.ts";
import { readParts } from "./rrule/parts.ts";
import { rruleRule } from "./rrule/rule.ts";
import type { WallRule } from "./wall-rule.ts";
import { nextInZone, offsetAtMs } from "./zone.ts";

export const RULE_KINDS = ["cron", "every", "rrule"] as const;

/** When a schedule fires. */
export interface Timing {
  kind: (typeof RULE_KINDS)[number];
  rule: string;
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
  /** The last answer holds for any time from `fromMs` up to itself. Most schedules share their rule with many. */
  fromMs: number;
  nextMs?: number;
}

/** Well short of the years that four digits cannot write. */
const END_OF_TIME_MS = Date.UTC(2999, 0, 1);

const crons = new LRUCache<string, WallRule>({ max: 2000, memoMethod: (rule) => cronRule(rule) });
const compiled = new LRUCache<string, Compiled, () => WallRule>({
  max: 20_000,
  memoMethod: (_key, _stale, { context: make }) => ({ rule: make(), fromMs: Number.POSITIVE_INFINITY }),
});

function compile({ kind, rule, timezone, startAtMs, givenAtMs }: Timing): Compiled {
  if (kind === "cron") return compiled.memo(`${timezone} ${rule}`, { context: () => crons.memo(rule) });
  const isRound = startAtMs === undefined;
  const startMs = (isRound ? Math.floor(givenAtMs / SECOND_MS) : Math.ceil(startAtMs / SECOND_MS)) * SECOND_MS;
  return compiled.memo(`${isRound}:${startMs}:${timezone} ${rule}`, {
    context: () => rruleRule(readParts(rule), startMs + offsetAtMs(timezone, startMs), isRound),
  });
}

/** The first occurrence after `afterMs`, if there is one within 100 years. */
export function nextRun(timing: Timing, afterMs: number): number | undefined {
  const { startAtMs, givenAtMs, endAtMs = Number.POSITIVE_INFINITY, untilMs = endAtMs } = timing;
  const fromMs = Math.max(afterMs, startAtMs === undefined ? givenAtMs : startAtMs - 1);
  const lastMs = Math.min(endAtMs, untilMs, fromMs + limits.aheadMs, END_OF_TIME_MS);
  if (fromMs >= lastMs) return undefined;
  let nextMs: number | undefined;
  if (timing.kind === "every") {
    const [originMs, everyMs] = [startAtMs ?? givenAtMs, durationMs(timing.rule as Duration)];
    nextMs = originMs + (Math.floor((fromMs - originMs) / everyMs) + 1) * everyMs;
  } else {
    const known = compile(timing);
    if (fromMs < known.fromMs || fromMs >= (known.nextMs ?? known.fromMs + DAY_MS)) {
      known.nextMs = nextInZone(known.rule, timing.timezone, fromMs);
      known.fromMs = fromMs;
    }
    nextMs = known.nextMs;
  }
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
