import cronstrue from "cronstrue";
import { RuleError } from "../wall-rule.ts";
import { DIALECTS, type Dialect } from "./dialects.ts";
import type { Pattern } from "./pattern.ts";
import { readPattern } from "./read.ts";
import { cronRule, firstDaysOf } from "./rule.ts";

const TITLES: Record<Dialect, string> = { vixie: "A crontab", quartz: "Quartz", spring: "Spring", aws: "AWS" };

function dayInWords(item: string): string {
  const [, day = item, nearest] = /^(.*?)(W?)$/.exec(item) ?? [];
  const last = day.length > 1 ? `${day.slice(2)} before the last` : "the last";
  return `${nearest ? "the weekday nearest " : ""}${day.startsWith("L") ? last : `day ${day}`}`;
}

export function describePattern({
  seconds,
  minutes,
  hours,
  days,
  months,
  weekdays,
  years,
  needsBoth,
}: Pattern): string {
  // cronstrue has words for W and L-2 only where they stand alone.
  const isBeyond = /W|L-/.test(days) && /,|-.*W/.test(days);
  const text = [seconds, minutes, hours, isBeyond ? "1" : days, months, weekdays, years].join(" ").trim();
  const words = cronstrue.toString(text, { use24HourTimeFormat: true, logicalAndDayFields: needsBoth });
  return isBeyond ? words.replace("day 1 of", `${days.split(",").map(dayInWords).join(" or ")} of`) : words;
}

function patternIn(text: string, dialect: Dialect): Pattern | undefined {
  try {
    const pattern = readPattern(text, dialect);
    return cronRule(pattern) && pattern;
  } catch (error) {
    if (error instanceof RuleError) return undefined;
    throw error;
  }
}

export const dialectsTaking = (text: string): Dialect[] => DIALECTS.filter((dialect) => patternIn(text, dialect));

/** For a rule with no dialect. The dialects that take its fields agree on its times, and may differ on its days. */
export function warningsOf(text: string): string[] {
  const ours = readPattern(text);
  if (ours.weekdays === "*" && !/[^\d,*]/.test(ours.days)) return [];
  return DIALECTS.flatMap((dialect) => {
    const theirs = patternIn(text, dialect);
    if (!theirs || String(firstDaysOf(theirs)) === String(firstDaysOf(ours))) return [];
    return `${TITLES[dialect]} reads this rule as "${describePattern(theirs)}". If it comes from there, set dialect to ${dialect}.`;
  });
}
