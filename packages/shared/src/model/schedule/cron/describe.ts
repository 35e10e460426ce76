import cronstrue from "cronstrue";
import { RuleError } from "../wall-rule.ts";
import { DIALECTS, type Dialect } from "./dialects.ts";
import type { Pattern } from "./pattern.ts";
import { readPattern } from "./read.ts";
import { cronRule, firstDaysOf } from "./rule.ts";
import { type Field, HOUR, MINUTE, MONTH, SECOND, valuesOf } from "./values.ts";

const TITLES: Record<Dialect, string> = { vixie: "A crontab", quartz: "Quartz", spring: "Spring", aws: "AWS" };

function dayInWords(item: string): string {
  const [, day = item, nearest] = /^(.*?)(W?)$/.exec(item) ?? [];
  const last = day.length > 1 ? `${day.slice(2)} before the last` : "the last";
  return `${nearest ? "the weekday nearest " : ""}${day.startsWith("L") ? last : `day ${day}`}`;
}

/** A step that does not divide its field begins anew each round, so "every 45 minutes" would be untrue. */
function spelledOut(text: string, field: Field): string {
  const step = Number(/^\*\/(\d+)$/.exec(text)?.[1] ?? 1);
  return (field.max - field.min + 1) % step === 0 ? text : valuesOf(text, field, {}).join();
}

export function describePattern(pattern: Pattern): string {
  const { seconds, minutes, hours, months, years, needsBoth } = pattern;
  const isEveryDay =
    !needsBoth && [pattern.days, pattern.weekdays].includes("*/1") && ![pattern.days, pattern.weekdays].includes("*");
  const { days, weekdays } = isEveryDay ? { days: "*", weekdays: "*" } : pattern;
  // cronstrue has words for W and L-2 only where they stand alone.
  const isBeyond = /W|L-/.test(days) && /,|-.*W/.test(days);
  // It would call the whole of an hour "at 14:00".
  const wholeHours = /^[\d,]+$/.test(minutes) || !/^\d+(,\d+)+$/.test(hours) ? hours : hours.replace(/\d+/g, "$&-$&");
  const times = [spelledOut(seconds, SECOND), spelledOut(minutes, MINUTE), spelledOut(wholeHours, HOUR)];
  const text = [...times, isBeyond ? "1" : days, spelledOut(months, MONTH), weekdays, years].join(" ").trim();
  const words = cronstrue
    .toString(text, { use24HourTimeFormat: true, logicalAndDayFields: needsBoth })
    .replace(", and on ", needsBoth ? "$&" : ", and also on ");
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
