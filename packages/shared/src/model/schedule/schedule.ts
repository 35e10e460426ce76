import { MINUTE_MS } from "../limits.ts";
import { occurrenceId } from "./occurrence.ts";
import { latestRun, nextRun, type Timing } from "./timing.ts";

export const OVERLAPS = ["allow", "skip"] as const;
export const MISFIRES = ["latest", "all", "skip"] as const;

/** A schedule without its tags, spec and payload, which only a read for a user needs. */
export interface Schedule extends Timing {
  id: string;
  createdAtMs: number;
  maxRuns?: number;
  /** The first of each list when absent. */
  overlap?: (typeof OVERLAPS)[number];
  misfire?: (typeof MISFIRES)[number];
  /** Of the tags, spec and payload, to recognise a request that changes nothing. */
  digest: string;
  /** What an occurrence needs of those. */
  expiresAfterMs?: number;
  /** What else its occurrences' records have of its spec, in the store's terms. */
  forRules?: object;
  largePayloadBytes?: number;

  paused?: boolean;
  /** Absent while it is paused, and once it has ended. */
  nextRunAtMs?: number;
  /** Occurrences of the present rule. Triggered ones do not count. */
  runs: number;
  lastRunAtMs?: number;
  lastWasTriggered?: boolean;
}

export function lastTaskIdOf({ id, lastRunAtMs, lastWasTriggered }: Schedule): string | undefined {
  return lastRunAtMs === undefined ? undefined : occurrenceId(id, lastRunAtMs, lastWasTriggered);
}

/** The schedule as it goes on after `afterMs`. */
export function placed(schedule: Schedule, afterMs: number): Schedule {
  const isOver = schedule.paused || schedule.runs >= (schedule.maxRuns ?? Number.POSITIVE_INFINITY);
  return { ...schedule, nextRunAtMs: isOver ? undefined : nextRun(schedule, afterMs) };
}

/** The same from now. No time is run twice, even by a process whose clock is a moment behind. */
export function placedNow(schedule: Schedule, nowMs: number): Schedule {
  return placed(schedule, Math.max(nowMs, schedule.lastRunAtMs ?? 0));
}

export interface Advance {
  schedule: Schedule;
  /** The occurrences to create. */
  runAtMs: number[];
  /** Why some that were due are left out. */
  passedOver?: "misfire" | "overlap";
}

/** Takes a due schedule through at most `most` of its occurrences up to `nowMs`. */
export function advance(due: Schedule, nowMs: number, lastIsUnfinished: boolean, most: number): Advance {
  const firstMs = due.nextRunAtMs as number;
  let fromMs = firstMs;
  if (due.misfire === "skip") fromMs = Math.max(firstMs, nowMs - MINUTE_MS);
  else if (due.misfire !== "all") fromMs = latestRun(due, firstMs, nowMs);

  let schedule = fromMs > firstMs ? placed(due, fromMs - 1) : due;
  const runAtMs: number[] = [];
  for (
    let atMs = schedule.nextRunAtMs;
    atMs !== undefined && atMs <= nowMs && runAtMs.length < most;
    atMs = schedule.nextRunAtMs
  ) {
    if (due.overlap === "skip" && (lastIsUnfinished || runAtMs.length > 0))
      return { schedule: placed(schedule, nowMs), runAtMs, passedOver: "overlap" };
    runAtMs.push(atMs);
    schedule = placed({ ...schedule, runs: schedule.runs + 1, lastRunAtMs: atMs, lastWasTriggered: undefined }, atMs);
  }
  return { schedule, runAtMs, passedOver: fromMs > firstMs ? "misfire" : undefined };
}
