import {
  DAY_MS,
  dialectsTaking,
  hasCalendarLines,
  instantIn,
  instantOf,
  isAwsRule,
  isoTime,
  limits,
  nextRun,
  offsetAtMs,
  preparationsOf,
  RULE_KINDS,
  RuleError,
  readCalendar,
  readParts,
  type Timing,
} from "@belfry/shared/model";
import { inSlice } from "@belfry/shared/platform";
import { badField, type Problem } from "../problem.ts";
import { Refusal } from "../refusal.ts";
import type { TimingInput } from "../schemas/schedule.ts";
import { readBound, refuseDayAsEnd } from "./bounds.ts";
import { readInstant } from "./instant.ts";
import { isSameZone, readZone } from "./zone.ts";

const EARLIEST_MS = Date.UTC(1900, 0, 1);

/** A time that bounds a rule. It may be long past, as a birthday is. */
export function readRuleTime(name: string, value: unknown, timezone: string, nowMs: number): number | undefined {
  const ms = readBound(name, value, timezone);
  if (ms !== undefined && (ms < EARLIEST_MS || ms > nowMs + limits.aheadMs))
    throw badField(name, "must be between the year 1900 and 100 years ahead");
  return ms;
}

type Written = Pick<Timing, "rule" | "dialect" | "timezone" | "startAtMs">;

function agreedZone(given: string | null | undefined, inRule: string | undefined): string {
  if (given && inRule && !isSameZone(given, inRule))
    throw badField("timezone", `is ${given}, and the rule itself says ${inRule}; leave one out`);
  return given ?? inRule ?? "UTC";
}

function readCron({ cron, dialect, timezone: given, startAt }: TimingInput, nowMs: number): Written {
  const [, named, rule = ""] = /^(?:(?:CRON_)?TZ=(\S*) )?(.*)$/i.exec(cron as string) ?? [];
  const zone = named === undefined ? undefined : readZone(named.replace(/^(["'])(.*)\1$/, "$2"));
  if (zone instanceof Refusal) throw badField("cron", zone.message);
  if (isAwsRule(rule) && (dialect ?? "aws") !== "aws")
    throw badField("dialect", `is ${dialect}, and cron(…) and rate(…) are of aws`);
  const timezone = agreedZone(given, zone);
  const startAtMs = readRuleTime("startAt", startAt, timezone, nowMs);
  return { rule, dialect: isAwsRule(rule) ? "aws" : (dialect ?? undefined), timezone, startAtMs };
}

/** The time that a `startAt` with no offset shows, where the zone's clocks skip that. */
function skippedWallMs(startAt: unknown, zone: string): number | undefined {
  const local = typeof startAt === "string" ? startAt.replace(`[${zone}]`, "") : startAt;
  const [wallMs, elsewhereMs] = [readInstant(local, "UTC"), readInstant(local, "+01:00")];
  if (typeof wallMs !== "number" || wallMs === elsewhereMs) return undefined;
  return instantOf(zone, wallMs) + offsetAtMs(zone, instantOf(zone, wallMs)) === wallMs ? undefined : wallMs;
}

function readRrule({ rrule, timezone: given, startAt }: TimingInput, nowMs: number): Written {
  let rule = rrule as string;
  const { start: written } = readCalendar(rule);
  const timezone = agreedZone(given, written?.zone);
  // No instant stands for such a start, and its time of day is that of every later occurrence.
  const skippedMs = skippedWallMs(startAt, timezone);
  if (skippedMs !== undefined && !written) {
    const lines = hasCalendarLines(rule) ? rule : `RRULE:${rule.toUpperCase().replace(/ |^RRULE:/g, "")}`;
    rule = `DTSTART:${isoTime(skippedMs).slice(0, 19).replace(/[-:]/g, "")}\n${lines}`;
  }
  const { start } = readCalendar(rule);
  const startAtMs = readRuleTime("startAt", startAt, timezone, nowMs);
  if (!start && startAtMs === undefined && hasCalendarLines(rule))
    throw badField("startAt", "is required with EXDATE or RDATE, unless the rule has a DTSTART");
  if (!start) return { rule, timezone, startAtMs };
  const atMs = readRuleTime("rrule", isoTime(instantIn(start, timezone)), timezone, nowMs);
  if (startAtMs !== undefined && startAtMs !== atMs && skippedMs !== start.wallMs)
    throw badField("startAt", "differs from the rule's DTSTART; leave one out");
  return { rule, timezone, startAtMs: atMs };
}

function readWritten(kind: Timing["kind"], input: TimingInput, nowMs: number): Written {
  if (kind === "cron") return readCron(input, nowMs);
  if (input.dialect) throw badField("dialect", `is for cron, and cannot be given with ${kind}`);
  if (kind === "rrule") return readRrule(input, nowMs);
  const timezone = input.timezone ?? "UTC";
  return { rule: input.every as string, timezone, startAtMs: readRuleTime("startAt", input.startAt, timezone, nowMs) };
}

function withDialects(error: RuleError, { cron, dialect }: TimingInput): string {
  const others = cron && !dialect ? dialectsTaking(cron) : [];
  return others.length > 0 ? `${error.message}. It is valid with the dialect ${others.join(" or ")}` : error.message;
}

/** Throws the problem with a timing that is malformed. */
export async function toTiming(input: TimingInput, nowMs: number): Promise<Timing> {
  const [kind, other] = RULE_KINDS.filter((name) => input[name]);
  if (!kind) throw badField("cron", "or every or rrule is required");
  if (other) throw badField(other, `cannot be given with ${kind}; keep one`);
  try {
    const written = readWritten(kind, input, nowMs);
    refuseDayAsEnd("endAt", input.endAt, written.timezone);
    const endAtMs = readRuleTime("endAt", input.endAt, written.timezone, nowMs);
    if (written.startAtMs !== undefined && endAtMs !== undefined && endAtMs < written.startAtMs)
      throw badField("endAt", "is before startAt");
    const givenAtMs = readRuleTime("after", input.after, written.timezone, nowMs) ?? nowMs;
    return await prepareTiming({ kind, ...written, endAtMs, givenAtMs });
  } catch (error) {
    throw error instanceof RuleError ? badField(kind, withDialects(error, input)) : error;
  }
}

/** Does a rule's slow work with pauses, so that no later search holds the process up. */
export async function warmUpRule(timing: Timing): Promise<void> {
  for (const step of preparationsOf(timing)) await inSlice(step);
}

/** The problem with a rule that names no time at all, such as 31 February. Only a paused schedule may have one. */
export function refuseNever(timing: Timing): Problem | undefined {
  if (nextRun({ ...timing, endAtMs: undefined }, Number.NEGATIVE_INFINITY) !== undefined) return undefined;
  return badField(timing.kind, 'never fires: it names no time that exists. To run it only by hand, keep it "paused"');
}

/** Why a new schedule with this timing would never fire, if so. */
export function refuseSpent(timing: Timing, isPaused?: boolean | null): Problem | undefined {
  if (nextRun(timing, timing.givenAtMs) !== undefined) return undefined;
  const never = refuseNever(timing);
  if (never) return isPaused ? undefined : never;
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

/** Reads a new rule, and works out its `untilMs`. It throws a RuleError for one that is malformed. */
export async function prepareTiming(given: Omit<Timing, "untilMs">): Promise<Timing> {
  const calendar = given.kind === "rrule" ? readCalendar(given.rule) : undefined;
  const { COUNT, UNTIL } = calendar ? readParts(calendar.rrule) : { COUNT: undefined, UNTIL: undefined };
  const { timezone, startAtMs = Number.NEGATIVE_INFINITY } = given;
  if (calendar?.added.some((time) => instantIn(time, timezone) < startAtMs - (time.isDate ? DAY_MS : 0)))
    throw new RuleError("has an RDATE before its start");
  const endless = { ...given, endAtMs: undefined };
  await warmUpRule(endless);
  let untilMs =
    UNTIL && (UNTIL.isUtc ? UNTIL.ms : UNTIL.ms - offsetAtMs(timezone, UNTIL.ms - offsetAtMs(timezone, UNTIL.ms)));
  if (COUNT) {
    // It counts the dates that an EXDATE takes out, and not those that an RDATE adds.
    const rule = given.rule.replace(/^(EXDATE|RDATE).*$/gm, "").replace(/^\s*RRULE:(.*)\s*$/, "$1");
    untilMs = (await nextRuns({ ...endless, rule }, Number.NEGATIVE_INFINITY, COUNT)).at(-1);
  }
  // A cron rule is read at its first use.
  await nextRuns({ ...endless, untilMs }, Number.NEGATIVE_INFINITY, 1);
  return { ...given, untilMs };
}
