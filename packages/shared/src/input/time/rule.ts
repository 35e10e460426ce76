import { limits, nextRun, offsetAtMs, RULE_KINDS, RuleError, readParts, type Timing } from "@belfry/shared/model";
import { inSlice } from "@belfry/shared/platform";
import { badField, type Problem } from "../problem.ts";
import type { TimingInput } from "../schemas/schedule.ts";
import { readBound } from "./instant.ts";

const EARLIEST_MS = Date.UTC(1900, 0, 1);

/** A time that bounds a rule. It may be long past, as a birthday is. */
export function readRuleTime(name: string, value: unknown, timezone: string, nowMs: number): number | undefined {
  const ms = readBound(name, value, timezone);
  if (ms !== undefined && (ms < EARLIEST_MS || ms > nowMs + limits.aheadMs))
    throw badField(name, "must be between the year 1900 and 100 years ahead");
  return ms;
}

/** Throws the problem with a timing that is malformed or never fires. */
export async function toTiming(input: TimingInput, nowMs: number, givenAtMs = nowMs): Promise<Timing> {
  const [kind, other] = RULE_KINDS.filter((name) => input[name]);
  if (!kind) throw badField("cron", "or every or rrule is required");
  if (other) throw badField(other, `cannot be given with ${kind}; keep one`);
  const timezone = input.timezone ?? "UTC";
  const startAtMs = readRuleTime("startAt", input.startAt, timezone, nowMs);
  const endAtMs = readRuleTime("endAt", input.endAt, timezone, nowMs);
  if (startAtMs !== undefined && endAtMs !== undefined && endAtMs < startAtMs)
    throw badField("endAt", "is before startAt");
  return prepareTiming({ kind, rule: input[kind] as string, timezone, startAtMs, endAtMs, givenAtMs }).catch(
    (error) => {
      throw error instanceof RuleError ? badField(kind, error.message) : error;
    },
  );
}

/** Why a new schedule with this timing would never fire, if so. */
export function refuseSpent(timing: Timing): Problem | undefined {
  if (nextRun(timing, timing.givenAtMs) !== undefined) return undefined;
  return nextRun({ ...timing, endAtMs: undefined }, timing.givenAtMs) === undefined
    ? badField(timing.kind, "never fires again: all of its occurrences are in the past")
    : badField("endAt", "comes before the next occurrence, so the schedule would never fire");
}

/** Up to `count` occurrences after `afterMs`. Other work goes on meanwhile. */
export async function nextRuns(timing: Timing, afterMs: number, count: number): Promise<number[]> {
  const runs: number[] = [];
  while (runs.length < count) {
    const nextMs = await inSlice(() => nextRun(timing, runs.at(-1) ?? afterMs));
    if (nextMs === undefined) break;
    runs.push(nextMs);
  }
  return runs;
}

/** Reads a new rule, and works out its `untilMs`. It throws a RuleError for one that is malformed or never fires. */
export async function prepareTiming(given: Omit<Timing, "untilMs">): Promise<Timing> {
  const { COUNT, UNTIL } = given.kind === "rrule" ? readParts(given.rule) : { COUNT: undefined, UNTIL: undefined };
  const untilMs =
    UNTIL &&
    (UNTIL.isUtc ? UNTIL.ms : UNTIL.ms - offsetAtMs(given.timezone, UNTIL.ms - offsetAtMs(given.timezone, UNTIL.ms)));
  const runs = await nextRuns({ ...given, endAtMs: undefined, untilMs }, Number.NEGATIVE_INFINITY, COUNT ?? 1);
  if (runs.length === 0)
    throw new RuleError(
      `never fires: it names no time that exists, from its start to ${UNTIL ? "its UNTIL" : "100 years later"}`,
    );
  return { ...given, untilMs: COUNT ? runs.at(-1) : untilMs };
}
