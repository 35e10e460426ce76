import { warmUpRule } from "@belfry/shared/input";
import { lastTaskIdOf, occurrenceId, runBefore, type Schedule, type Task } from "@belfry/shared/model";
import { inSlice } from "@belfry/shared/platform";
import { latestRunIds, readRecords, type Store } from "@belfry/shared/store";

const RUNS = 20;

/** Its last run, and those that its present rule had before that. This costs the same in any queue. */
async function idsByRule(schedule: Schedule): Promise<string[]> {
  if (schedule.lastRunAtMs === undefined) return [];
  await warmUpRule(schedule);
  const ids = [lastTaskIdOf(schedule) as string];
  for (let beforeMs = schedule.lastRunAtMs; ids.length < RUNS; ) {
    const atMs = await inSlice(() => runBefore(schedule, beforeMs));
    if (atMs === undefined) break;
    ids.push(occurrenceId(schedule.id, atMs));
    beforeMs = atMs;
  }
  return ids;
}

/**
 * A schedule's latest tasks that are still stored, newest first. Occurrences have no index, which would slow each of them.
 * The search finds those that the rule does not: triggered ones, and those before a pause or a change.
 */
export async function pastRuns(store: Store, queue: string, schedule: Schedule): Promise<Task[]> {
  const ids = await Promise.all([idsByRule(schedule), latestRunIds(store, queue, schedule.id, RUNS)]);
  const names = [...new Set(ids.flat())].map((id) => ({ queue, id }));
  const tasks = (await readRecords(store, names)).filter((task) => task !== undefined);
  return tasks.sort((a, b) => b.runAtMs - a.runAtMs).slice(0, RUNS);
}
