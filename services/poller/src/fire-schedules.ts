import {
  type Advance,
  advance,
  lastTaskIdOf,
  limits,
  MINUTE_MS,
  readableId,
  type Shard,
  schedulesOf,
} from "@belfry/shared/model";
import { inSlice, messageOf, StoreFull } from "@belfry/shared/platform";
import { dueSchedules, putOffTimer, readRecords, saveSchedules, stepOf } from "@belfry/shared/store";
import type { VisitContext } from "./visit.ts";

/** Room for the largest occurrence. Redis checks its limit only before a script, so this is how far one can pass it. */
const BYTES_PER_TURN = limits.payloadBytes + 64 * 1024;

/** One bounded turn of a shard's due schedules. False if it had none. */
export async function fireSchedules(
  { store, counters, heldSchedules, log }: VisitContext,
  shard: Shard,
): Promise<boolean> {
  const { nowMs, due } = await dueSchedules(store, shard, stepOf(store));
  if (due.length === 0) return false;
  const lastIds = due.flatMap(({ schedule }) => (schedule.overlap === "skip" && lastTaskIdOf(schedule)) || []);
  const lastTasks = await readRecords(
    store,
    lastIds.map((id) => ({ queue: shard.queue, id })),
  );
  const unfinished = new Set(
    lastIds.filter((_, index) => lastTasks[index] && lastTasks[index].finishedAtMs === undefined),
  );

  const changes: (Advance & { id: string; ifStamp: string })[] = [];
  let bytesLeft = BYTES_PER_TURN;
  for (const { schedule, stamp, occurrenceBytes: bytes } of due) {
    const most = Math.min(
      Math.floor(stepOf(store) / due.length),
      Math.floor(bytesLeft / Math.min(bytes, BYTES_PER_TURN)),
    );
    if (most <= 0) break;
    const next = await inSlice(() =>
      advance(schedule, nowMs, unfinished.has(lastTaskIdOf(schedule) ?? ""), most),
    ).catch((error) => {
      // As for a zone that only a newer Node.js knows. The schedule keeps its place, and holds up no other.
      log.error(
        { queue: shard.queue, scheduleId: readableId(schedule.id) },
        `a schedule's next time is unknown: ${messageOf(error)}`,
      );
      return { schedule, runAtMs: [], lookAtMs: nowMs + MINUTE_MS };
    });
    bytesLeft -= bytes * next.runAtMs.length;
    changes.push({ id: schedule.id, ifStamp: stamp, ...next });
  }

  const outcomes = await saveSchedules(store, shard, changes).catch(async (error) => {
    if (!(error instanceof StoreFull)) throw error;
    // They keep their place. Once there is room, each one's `misfire` says what becomes of the times that it has missed.
    heldSchedules.note(shard, due.length);
    await putOffTimer(store, shard.partition, schedulesOf(shard.queue));
    return [];
  });
  for (const { runAtMs, passedOver } of changes.filter((_, index) => outcomes[index] === "saved")) {
    counters.occurrences.inc(runAtMs.length);
    if (passedOver) counters.passedOver.inc({ reason: passedOver });
  }
  return true;
}
