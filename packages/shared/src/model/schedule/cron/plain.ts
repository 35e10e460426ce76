import { RuleError } from "../wall-rule.ts";
import type { Pattern } from "./pattern.ts";
import { HOUR, valuesOf } from "./values.ts";

/** `*`, a value or a range, each with a step or without; or one of `more`. */
const itemOf = (value: string, more = "(?!)"): RegExp =>
  new RegExp(`^((\\*|(${value})(-(${value}))?)(/\\d{1,2})?|${more})$`);

const NUMBER = "\\d{1,2}";
const WEEKDAY = `${NUMBER}|SUN|MON|TUE|WED|THU|FRI|SAT`;
const FIELDS = [
  { name: "second", last: 59, item: itemOf(NUMBER) },
  { name: "minute", last: 59, item: itemOf(NUMBER) },
  { name: "hour", last: 23, item: itemOf(NUMBER) },
  { name: "day of the month", last: 31, item: itemOf(NUMBER, "L") },
  { name: "month", last: 12, item: itemOf(`${NUMBER}|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC`) },
  { name: "day of the week", last: 6, item: itemOf(WEEKDAY, `(${WEEKDAY})(L|#\\d)`) },
];

/** croner also takes dates, years and more, which would be read differently elsewhere. This lets only Belfry's own forms through. */
function fieldsOf(given: string[]): string[] {
  if (given.length !== 5 && given.length !== 6) {
    throw new RuleError(
      `has ${given.length} fields, and needs five (minute, hour, day, month, weekday), or six with seconds first`,
    );
  }
  const six = given.length === 5 ? ["0", ...given] : given;
  return FIELDS.map(({ name, last, item }, index) => {
    const field = six[index] === "?" && name.startsWith("day") ? "*" : (six[index] as string);
    if (!field.split(",").every((part) => item.test(part))) {
      const hint = given.length === 6 ? " (of six fields, the first is the second, and none is the year)" : "";
      throw new RuleError(
        `has ${JSON.stringify(field.slice(0, 40))} for the ${name}${hint}; use values, ranges, lists and steps, like 1,5-9,*/15`,
      );
    }
    // "5/15" is "from 5, every 15".
    return field.replace(/(?<=^|,)(\w+)\//g, `$1-${last}/`);
  });
}

/** A rule with no dialect. */
export function plainPattern(given: string[]): Pattern {
  const [seconds = "", minutes = "", hours = "", days = "", months = "", weekdays = ""] = fieldsOf(given);
  const namesEveryHour = (): boolean =>
    new Set(hours.split(",").flatMap((item) => valuesOf(item, HOUR, {}))).size === 24;
  const followsRealTime = minutes.startsWith("*") || hours.startsWith("*") || namesEveryHour();
  return { seconds, minutes, hours, days, months, weekdays, needsBoth: false, followsRealTime };
}
