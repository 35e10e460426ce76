import { badField, warmUpRule } from "@belfry/shared/input";
import { durationMs, intervalOf, isoTime, limits, nextRun, occurrenceId, type Timing } from "@belfry/shared/model";
import { inSlice } from "@belfry/shared/platform";
import {
  createOccurrences,
  readRecords,
  SCRIPT_BYTES,
  SCRIPT_TASKS,
  type Store,
  type StoredSchedule,
} from "@belfry/shared/store";

import type { Room } from "../admission/quota.ts";

/** What one request looks at, and about what it creates. */
const MOST_TIMES = 10_000;
const MOST_TASKS = limits.batchTasks;

/** The schedule's rule, as if it had been there since `fromMs`. A `startAt` and an `endAt` still hold. */
function reachingBack(timing: Timing, fromMs: number): Timing {
  const { kind, startAtMs, givenAtMs } = timing;
  if (startAtMs !== undefined || fromMs > givenAtMs) return timing;
  if (kind === "rrule")
    throw badField(
      "from",
      `is before ${isoTime(givenAtMs)}, from which this rrule counts; give the schedule an earlier startAt first`,
    );
  const every = intervalOf(timing);
  if (!every) return { ...timing, startAtMs: fromMs };
  const everyMs = durationMs(every);
  return { ...timing, startAtMs: givenAtMs - Math.ceil((givenAtMs - fromMs) / everyMs) * everyMs };
}

export interface Stretch {
  /** Both are included. */
  fromMs: number;
  toMs: number;
  dryRun: boolean;
}

/** One bounded step of a backfill. Where there is more, it answers the time to go on from. */
export async function backfill(
  store: Store,
  queue: string,
  { schedule, payload }: StoredSchedule,
  { fromMs, toMs, dryRun }: Stretch,
  admit?: (tasks: number) => Promise<Room>,
): Promise<{ count: number; nextMs?: number }> {
  const timing = reachingBack(schedule, fromMs);
  await warmUpRule(timing);
  async function timeAfter(afterMs: number): Promise<number | undefined> {
    const atMs = await inSlice(() => nextRun(timing, afterMs));
    return atMs !== undefined && atMs <= toMs ? atMs : undefined;
  }
  async function countMissing(times: number[]): Promise<number> {
    const names = times.map((atMs) => ({ queue, id: occurrenceId(schedule.id, atMs) }));
    return (await readRecords(store, names)).filter((task) => !task).length;
  }

  const perScript = Math.min(SCRIPT_TASKS, Math.ceil(SCRIPT_BYTES / (payload.length + 1)));
  const most = dryRun ? MOST_TIMES : Math.min(MOST_TASKS, limits.requestBytes / (payload.length + 1));
  let [count, looked, nextMs] = [0, 0, await timeAfter(fromMs - 1)];
  while (nextMs !== undefined && count < most && looked < MOST_TIMES) {
    const times: number[] = [];
    const wanted = Math.min(perScript, most - count, MOST_TIMES - looked);
    for (; nextMs !== undefined && times.length < wanted; nextMs = await timeAfter(nextMs)) times.push(nextMs);
    const room = await admit?.(times.length);
    const [refusedMs] = times.splice(room?.count ?? times.length);
    let created = 0;
    try {
      if (times.length === 0 && looked === 0) throw room?.refusal;
      created = await (dryRun ? countMissing(times) : createOccurrences(store, queue, schedule, times));
    } finally {
      room?.release(created);
    }
    [looked, count] = [looked + times.length, count + created];
    if (refusedMs !== undefined) return { count, nextMs: refusedMs };
  }
  return { count, nextMs };
}
