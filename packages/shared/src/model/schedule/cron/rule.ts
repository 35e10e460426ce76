import { Cron } from "croner";
import { LRUCache } from "lru-cache";
import { DAY_MS } from "../../limits.ts";
import { RuleError, type WallRule } from "../wall-rule.ts";
import { MONTHS } from "./month-days.ts";
import type { Month, Pattern } from "./pattern.ts";

type Search = WallRule["next"];

/** Every kind of year is among these 28. */
const ALL_CALENDARS = { years: "2001-2028", fromMs: Date.UTC(2001, 0, 1) - 1 };

const firingDays = new LRUCache<string, number[], Pattern>({
  max: 2000,
  memoMethod: (_key, _stale, { context }) => findFirstDays(context),
});

function monthOf(date: Date): Month {
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
  return {
    length: new Date(Date.UTC(year, month + 1, 0)).getUTCDate(),
    weekday: new Date(Date.UTC(year, month, 1)).getUTCDay(),
  };
}

/** croner matches only wall times here, so that neither its handling of clock changes nor the host's zone matters. */
function searchOf({ seconds, minutes, hours, days, months, weekdays, years, needsBoth, daysIn }: Pattern): Search {
  // It is given every day that such a field can mean, and the wrong ones are passed over.
  const possible = daysIn ? [...new Set(MONTHS.flatMap(daysIn))].filter((day) => day >= 1 && day <= 31).join() : days;
  let cron: Cron;
  try {
    const text = [seconds, minutes, hours, possible, months, weekdays, years].join(" ").trim();
    cron = new Cron(text, { utcOffset: 0, domAndDow: needsBoth });
  } catch (error) {
    const cause = (error as Error).message.replace(/^CronPattern: (Syntax error, )?|\. Value: .*/g, "");
    throw new RuleError(`is out of range: ${cause}`);
  }
  return (wallMs) => {
    let found = cron.nextRun(new Date(Math.floor(wallMs / 1000) * 1000));
    while (found && daysIn && !daysIn(monthOf(found)).includes(found.getUTCDate()))
      found = cron.nextRun(new Date((Math.floor(found.getTime() / DAY_MS) + 1) * DAY_MS - 1000));
    return found?.getTime();
  };
}

function findFirstDays(pattern: Pattern): number[] {
  const next = searchOf({ ...pattern, seconds: "0", minutes: "0", hours: "0", years: ALL_CALENDARS.years });
  const days: number[] = [];
  for (let atMs = next(ALL_CALENDARS.fromMs); atMs !== undefined && days.push(atMs) < 32; ) atMs = next(atMs);
  return days;
}

/** The first days on which it would fire from 2001 on. They tell two readings of a rule apart, and none means never. */
export function firstDaysOf(pattern: Pattern): number[] {
  const { days, months, weekdays, needsBoth, daysIn } = pattern;
  const key = [days, months, weekdays, needsBoth, daysIn && MONTHS.map(daysIn).join("|")].join(" ");
  return firingDays.memo(key, { context: pattern });
}

export function cronRule(pattern: Pattern): WallRule {
  const next = searchOf(pattern);
  // Asked for a day that never comes, croner would look through a thousand years.
  const never = pattern.days !== "*" && firstDaysOf(pattern).length === 0;
  const { followsRealTime } = pattern;
  return {
    next: never ? () => undefined : next,
    skipped: followsRealTime ? "none" : "gap-end",
    repeats: followsRealTime,
  };
}
