import { badField } from "../problem.ts";
import { Refusal } from "../refusal.ts";
import { dayAlone, readInstant } from "./instant.ts";

export function readBound(name: string, value: unknown, zone: string | null | undefined): number | undefined {
  if (value === null || value === undefined) return undefined;
  // An unescaped "+" in a query string arrives as a space.
  const ms = readInstant(
    typeof value === "string" ? value.replace(/(T[\d:.]+) (\d\d(:?\d\d)?)$/, "$1+$2") : value,
    zone ?? undefined,
  );
  if (ms instanceof Refusal) throw badField(name, ms.message);
  return ms;
}

/** "From 1 to 31 March" begins with the start of a day. Whether it ends with the start or the end of one, nobody can tell. */
export function refuseDayAsEnd(name: string, value: unknown, zone: string | null | undefined): void {
  const day = dayAlone(value);
  if (!day) return;
  const inUtc = zone ? "" : "Z";
  throw badField(
    name,
    `has no time of day, so it could mean the start or the end of that day; write "${day}T00:00:00${inUtc}" or "${day}T23:59:59.999${inUtc}"`,
  );
}

/** The two ends of a stretch of time, from the fields that have these names. */
export function readBounds<Name extends string>(
  given: Partial<Record<NoInfer<Name>, unknown>>,
  from: Name,
  to: Name,
  zone: string | null | undefined,
): [fromMs?: number, toMs?: number] {
  refuseDayAsEnd(to, given[to], zone);
  const [fromMs, toMs] = [from, to].map((name) => {
    const ms = readBound(name, given[name], zone);
    // A date field makes the year 0026 of "26", and such a bound would let everything through.
    if (ms !== undefined && ms < 0) throw badField(name, "is before 1970; write the year with its four digits");
    return ms;
  });
  if (fromMs !== undefined && toMs !== undefined && toMs < fromMs) throw badField(to, `is before ${from}`);
  return [fromMs, toMs];
}
