import { RuleError } from "../wall-rule.ts";
import { MOVING_DAY, movingDay } from "./month-days.ts";
import type { Pattern } from "./pattern.ts";
import {
  DAY,
  type Field,
  fieldText,
  HOUR,
  MINUTE,
  MONTH,
  type Ranges,
  readValue,
  refuse,
  SECOND,
  valuesOf,
  YEAR,
} from "./values.ts";

export const DIALECTS = ["vixie", "quartz", "spring", "aws"] as const;
export type Dialect = (typeof DIALECTS)[number];

interface Syntax extends Ranges {
  /** The counts of fields that it takes, and what they are. */
  counts: number[];
  fields: string;
  hasSeconds?: boolean;
  weekday: Field;
  /** Whose `L`, `W`, `#` and `?` it has. */
  extras?: "quartz" | "spring";
}

const name = "day of the week";
const FROM_MONDAY: Field = { name, min: 0, max: 7, names: "MON TUE WED THU FRI SAT SUN".split(" ") };
const FROM_SUNDAY: Field = { name, min: 1, max: 7, names: "SUN MON TUE WED THU FRI SAT".split(" ") };
const IN_PATTERN: Field = { name, min: 0, max: 6 };
const QUARTZ = {
  weekday: FROM_SUNDAY,
  wraps: true,
  stepsFromValue: true,
  hasQuartzSteps: true,
  extras: "quartz",
} as const;
const FIVE = "minute, hour, day, month, weekday";

const SYNTAX: Record<Dialect, Syntax> = {
  vixie: { counts: [5], fields: `five: ${FIVE}, and no command`, weekday: FROM_MONDAY },
  quartz: { ...QUARTZ, counts: [6, 7], fields: `six or seven: second, ${FIVE}, year`, hasSeconds: true },
  aws: { ...QUARTZ, counts: [6], fields: `six: ${FIVE}, year` },
  spring: {
    counts: [6],
    fields: `six: second, ${FIVE}`,
    hasSeconds: true,
    weekday: { ...FROM_MONDAY, starFrom: 1 },
    stepsFromValue: true,
    extras: "spring",
  },
};

const listOf = (text: string, field: Field, syntax: Syntax): number[] =>
  text.split(",").flatMap((item) => valuesOf(item, field, syntax));

/** Quartz takes `L`, `W` and `#` only alone in their field. */
function partition(
  text: string,
  isSpecial: RegExp,
  field: Field,
  { extras }: Syntax,
): [special: string[], plain: string[]] {
  const items = (text === "?" && extras ? "*" : text).split(",");
  const special = extras ? items.filter((item) => isSpecial.test(item)) : [];
  if (extras === "quartz" && special.length > 0 && items.length > 1)
    throw refuse(field, text, `${special[0]} cannot be part of a list`);
  return [special, items.filter((item) => !special.includes(item))];
}

function readDays(text: string, syntax: Syntax): Pick<Pattern, "days" | "daysIn"> {
  const [special, plain] = partition(text, MOVING_DAY, DAY, syntax);
  const values = plain.flatMap((item) => valuesOf(item, DAY, syntax));
  const moving = [...new Set(special)].map((item) => movingDay(item, syntax.extras as "quartz" | "spring"));
  const fixed = fieldText(values, DAY, special.length === 0);
  if (special.length === 0 || fixed === "*") return { days: fixed };
  const days = [fixed, ...new Set(special)].filter(Boolean).join();
  return { days, daysIn: (month) => [...values, ...moving.map((dayIn) => dayIn(month))] };
}

function readWeekdays(text: string, syntax: Syntax): string {
  const { weekday: field, extras } = syntax;
  const fromZero = (value: number): number => (value - field.min) % 7;
  /** Where Sunday is both 0 and 7, it can begin a range. In a crontab it can end one too. */
  function withSundays(item: string): string {
    if (extras === "quartz") return item;
    if (extras === "spring") return item.replace(/^(SUN|0?7)-/, "0-");
    return item.replace(/^SUN-/, "0-").replace(/(?<=^(?!0-)\w+)-0\b/, "-7");
  }
  // Alone, Quartz's L is the last day of the week.
  const [special, plain] = partition(
    extras === "quartz" && text === "L" ? "SAT" : text,
    /^\w+(L|#\d+)$/,
    field,
    syntax,
  );
  const numbered = special.map((item) => {
    const [, day = "", which = ""] = /^(\w+)(L|#\d+)$/.exec(item) as RegExpExecArray;
    if (!/^(L|#[1-5])$/.test(which)) throw refuse(field, item, "a month has five of a weekday at most");
    return fromZero(readValue(day, field)) + which;
  });
  const each = plain.flatMap((item) => valuesOf(withSundays(item), field, syntax)).map(fromZero);
  const fixed = fieldText(each, IN_PATTERN, false);
  return fixed === "*"
    ? fixed
    : [fixed, ...numbered.filter((item) => !each.includes(Number(item[0])))].filter(Boolean).join();
}

export function dialectPattern(given: string[], dialect: Dialect): Pattern {
  const syntax = SYNTAX[dialect];
  if (!syntax.counts.includes(given.length))
    throw new RuleError(`has ${given.length} fields, and in the dialect ${dialect} needs ${syntax.fields}`);
  const [second = "", minute = "", hour = "", day = "", month = "", weekday = "", year = "*"] = syntax.hasSeconds
    ? given
    : ["0", ...given];
  if (syntax.extras === "quartz" && (day === "?") === (weekday === "?"))
    throw new RuleError(`needs ? for either the day of the month or the day of the week, in the dialect ${dialect}`);

  const textOf = (text: string, field: Field): string => fieldText(listOf(text, field, syntax), field);
  const pattern = {
    seconds: textOf(second, SECOND),
    minutes: textOf(minute, MINUTE),
    hours: textOf(hour, HOUR),
    ...readDays(day, syntax),
    months: textOf(month, MONTH),
    weekdays: readWeekdays(weekday, syntax),
    years: year === "*" ? undefined : fieldText(listOf(year, YEAR, syntax), { ...YEAR, min: 0 }, false),
    // Vixie cron looks only at the first character.
    needsBoth: dialect !== "vixie" || day.startsWith("*") || weekday.startsWith("*"),
  };
  const isEveryDay = !pattern.needsBoth && (pattern.days === "*" || pattern.weekdays === "*");
  const followsRealTime = pattern.hours === "*" || /^[*/]/.test(minute) || /^[*/]/.test(hour);
  return { ...pattern, ...(isEveryDay && { days: "*", weekdays: "*" }), followsRealTime };
}
