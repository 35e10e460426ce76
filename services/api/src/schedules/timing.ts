import { nextRun, prepareTiming, RULE_KINDS, type Timing } from "@belfry/shared/schedule/timing";
import { RuleError } from "@belfry/shared/schedule/wall-rule";
import { limits } from "@belfry/shared/task/limits";
import { badField, type Problem } from "../http/problem.ts";
import { readBound } from "../schemas/filter.ts";
import type { TimingInput } from "../schemas/schedule.ts";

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
