import { warmUpRule } from "@belfry/shared/input";
import { lastTaskIdOf, occurrenceId, runBefore, type Schedule, scheduleIdOf, type Task } from "@belfry/shared/model";
import { inSlice } from "@belfry/shared/platform";
import { findTasks, readRecords, type Store, stateIndex } from "@belfry/shared/store";

const RUNS = 20;
const MOST_FOUND = 1000;
/** The waiting tasks come last, since they may be millions. */
const STATES = ["running", "dead", "expired", "cancelled", "succeeded", "scheduled"] as const;

/** The latest runs of its present rule, whose ids follow from their times. That costs the same in any queue. */
async function byRule(store: Store, queue: string, schedule: Schedule): Promise<Task[]> {
  if (schedule.lastRunAtMs === undefined) return [];
  await warmUpRule(schedule);
  const ids = [lastTaskIdOf(schedule) as string];
  for (let beforeMs = schedule.lastRunAtMs; ids.length <= RUNS; ) {
    const atMs = await inSlice(() => runBefore(schedule, beforeMs));
    if (atMs === undefined) break;
    ids.push(occurrenceId(schedule.id, atMs));
    beforeMs = atMs;
  }
  const names = ids.map((id) => ({ queue, id }));
  return (await readRecords(store, names)).filter((task) => task !== undefined);
}

/** Those that were triggered or backfilled, or ran by an earlier rule, as far as one bounded search of its shard reaches. */
async function bySearch(store: Store, queue: string, { id }: Schedule): Promise<Task[]> {
  const { found } = await findTasks(store, {
    indexes: STATES.map((state) => stateIndex(store, queue, state, {}, id)),
    accepts: (task) => scheduleIdOf(task.id) === id,
    limit: MOST_FOUND,
  });
  return found.map(({ task }) => task);
}

/** A schedule's latest tasks that are still stored, newest first. Occurrences have no index, which would slow each of them. */
export async function pastRuns(store: Store, queue: string, schedule: Schedule): Promise<Task[]> {
  const all = await Promise.all([byRule(store, queue, schedule), bySearch(store, queue, schedule)]);
  const byId = new Map(all.flat().map((task) => [task.id, task]));
  return [...byId.values()].sort((a, b) => b.runAtMs - a.runAtMs).slice(0, RUNS);
}
