import { Cron } from "croner";
import { RuleError, type WallRule } from "./wall-rule.ts";

const MACROS = new Map([
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
  ["@monthly", "0 0 1 * *"],
  ["@weekly", "0 0 * * 0"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@hourly", "0 * * * *"],
]);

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

/** croner also takes dates, years and more, which would be read differently elsewhere. This lets only the dialect through. */
function fieldsOf(text: string): string[] {
  const given = (MACROS.get(text.toLowerCase()) ?? text).toUpperCase().split(" ");
  if (text.startsWith("@") && given[0]?.startsWith("@"))
    throw new RuleError(`must be one of ${[...MACROS.keys()].join(", ")}; an interval goes in "every"`);
  if (/^(CRON_)?TZ=/.test(given[0] ?? "")) throw new RuleError('cannot name its zone; put that in "timezone"');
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

/** croner matches only wall times here, so that neither its handling of clock changes nor the host's zone matters. */
export function cronRule(text: string): WallRule {
  const fields = fieldsOf(text);
  let cron: Cron;
  try {
    cron = new Cron(fields.join(" "), { utcOffset: 0 });
  } catch (error) {
    throw new RuleError(
      `is out of range: ${(error as Error).message.replace(/^CronPattern: (Syntax error, )?|\. Value: .*/g, "")}`,
    );
  }
  const followsRealTime = fields.slice(1, 3).some((field) => field.startsWith("*"));
  return {
    next: (wallMs) => cron.nextRun(new Date(Math.floor(wallMs / 1000) * 1000))?.getTime(),
    makesUpSkipped: !followsRealTime,
    repeats: followsRealTime,
  };
}
