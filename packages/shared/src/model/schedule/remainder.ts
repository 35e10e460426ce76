interface Rule {
  cron?: string;
  dialect?: "vixie" | "quartz" | "spring" | "aws";
  every?: string;
  rrule?: string;
  timezone: string;
  startAt?: string;
  endAt?: string;
  maxRuns?: number;
}

type Shown = Rule & { runs: number; nextRunAt: string | null };

/** From a schedule as the api shows it, the rule that goes on from where it is: on its beat, with the runs it has left. */
export function remainderOf(schedule: Shown): Rule {
  const { cron, dialect, every, rrule, timezone, startAt, endAt, maxRuns, runs, nextRunAt } = schedule;
  const rule = { cron, dialect, every, rrule, timezone, startAt, endAt, maxRuns: maxRuns && maxRuns - runs };
  if ((cron && !/^rate/i.test(cron)) || startAt) return rule;
  return {
    ...rule,
    rrule: rrule?.replace(/(?<=COUNT=)\d+/i, (count) => String(Math.max(1, Number(count) - runs))),
    startAt: nextRunAt ?? undefined,
  };
}

/** Whether a schedule, as the api shows it, plainly has no run left. A paused one has no next time either way. */
export function hasEnded(
  { paused, nextRunAt, runs, maxRuns, endAt }: Shown & { paused: boolean },
  nowMs: number,
): boolean {
  if (runs >= (maxRuns ?? Number.POSITIVE_INFINITY)) return true;
  return paused ? endAt !== undefined && Date.parse(endAt) < nowMs : !nextRunAt;
}
