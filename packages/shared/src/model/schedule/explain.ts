import { LRUCache } from "lru-cache";
import type { Duration } from "../duration.ts";
import { describePattern, warningsOf } from "./cron/describe.ts";
import { readPattern } from "./cron/read.ts";
import { readCalendar } from "./rrule/calendar.ts";
import { describeRrule } from "./rrule/describe.ts";
import { readParts } from "./rrule/parts.ts";
import { intervalOf, startWallMsOf, type Timing } from "./timing.ts";

export interface Explanation {
  description: string;
  warnings: string[];
}

const UNITS: Record<string, string> = { ms: "millisecond", s: "second", m: "minute", h: "hour", d: "day", w: "week" };

const ofCrons = new LRUCache<string, Explanation, Timing>({
  max: 5000,
  memoMethod: (_key, _stale, { context: { rule, dialect } }) => ({
    description: describePattern(readPattern(rule, dialect)),
    warnings: dialect ? [] : warningsOf(rule),
  }),
});

function describeInterval(every: Duration): string {
  const [, count, unit = ""] = /^(.*?)([a-z]+)$/.exec(every) ?? [];
  return count === "1" ? `Every ${UNITS[unit]}` : `Every ${count} ${UNITS[unit]}s`;
}

/** The rule in English, and where another scheduler would read it otherwise. */
export function explain(timing: Timing): Explanation {
  const every = intervalOf(timing);
  if (every) return { description: describeInterval(every), warnings: [] };
  if (timing.kind === "cron") return ofCrons.memo(`${timing.dialect} ${timing.rule}`, { context: timing });
  const calendar = readCalendar(timing.rule);
  const isRound = timing.startAtMs === undefined;
  return {
    description: describeRrule(readParts(calendar.rrule), calendar, startWallMsOf(timing, calendar), isRound),
    warnings: [],
  };
}
