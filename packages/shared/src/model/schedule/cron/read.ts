import { type Duration, formatDuration } from "../../duration.ts";
import { DAY_MS, HOUR_MS, limits, MINUTE_MS } from "../../limits.ts";
import { RuleError } from "../wall-rule.ts";
import { type Dialect, dialectPattern } from "./dialects.ts";
import type { Pattern } from "./pattern.ts";
import { plainPattern } from "./plain.ts";

const MACROS = new Map([
  ["@YEARLY", "0 0 1 1 *"],
  ["@ANNUALLY", "0 0 1 1 *"],
  ["@MONTHLY", "0 0 1 * *"],
  ["@WEEKLY", "0 0 * * 0"],
  ["@DAILY", "0 0 * * *"],
  ["@MIDNIGHT", "0 0 * * *"],
  ["@HOURLY", "0 * * * *"],
]);
const UNIT_MS: Record<string, number> = { minute: MINUTE_MS, hour: HOUR_MS, day: DAY_MS };

export const isAwsRule = (text: string): boolean => /^(cron|rate) ?\(/i.test(text);

/** The interval of AWS's `rate(5 minutes)`. Undefined for any other rule. */
export function rateOf(text: string): Duration | undefined {
  if (!/^rate ?\(/i.test(text)) return undefined;
  const [, count, unit = ""] = /^rate ?\( ?([1-9]\d{0,7}) ?(minute|hour|day)s? ?\)$/.exec(text.toLowerCase()) ?? [];
  if (!count) throw new RuleError('needs a whole number of minutes, hours or days, like "rate(5 minutes)"');
  const ms = Number(count) * (UNIT_MS[unit] as number);
  if (ms > limits.aheadMs) throw new RuleError("is longer than the limit of 100 years");
  return formatDuration(ms);
}

function refuseForeign(text: string, fields: string[]): void {
  if (/^AT ?\(/.test(text)) throw new RuleError("names one time; create a task with that runAt");
  if (fields.some((field) => /(^|,)H($|[(/,])|~/.test(field)))
    throw new RuleError(
      "has an H or a ~, which scatters rules at random; give a fixed time, and set spread on the queue",
    );
  if (fields.slice(5).some((field) => /^\.?\/[A-Z]/.test(field)))
    throw new RuleError("seems to end with a command; give only the times, and have the target run it");
  if (text.startsWith("@"))
    throw new RuleError(`must be one of ${[...MACROS.keys()].join(", ").toLowerCase()}; an interval goes in "every"`);
}

export function readPattern(given: string, dialect?: Dialect): Pattern {
  const text = given.toUpperCase().replace(/^CRON ?\( ?(.*?) ?\)$/, "$1");
  const macro = MACROS.get(text);
  if (macro) return plainPattern(macro.split(" "));
  const fields = text.split(" ");
  refuseForeign(text, fields);
  return dialect ? dialectPattern(fields, dialect) : plainPattern(fields);
}
