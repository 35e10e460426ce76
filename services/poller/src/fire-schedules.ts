import type { Shard } from "@belfry/shared/model";
import { type Advance, advance, lastTaskIdOf, MINUTE_MS } from "@belfry/shared/model";
import { inSlice, messageOf } from "@belfry/shared/platform";
import { dueSchedules, readRecords, SCRIPT_BYTES, saveSchedules } from "@belfry/shared/store";
import type { VisitContext } from "./visit.ts";

/** Every partition may have this many at the same instant, and other queues' calls wait behind them all. */
const OCCURRENCES_PER_TURN = 64;

/** One bounded turn of a shard's due schedules. False if it had none. */
export async function fireSchedules({ store, counters, log }: VisitContext, shard: Shard): Promise<boolean> {
  const { nowMs, due } = await dueSchedules(store, shard, OCCURRENCES_PER_TURN);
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
  let bytesLeft = SCRIPT_BYTES;
  for (const { schedule, stamp } of due) {
    const bytes = schedule.largePayloadBytes ?? 0;
    const most = Math.min(Math.floor(OCCURRENCES_PER_TURN / due.length), Math.floor(bytesLeft / (bytes || 1)));
    if (most === 0) break;
    const next = await inSlice(() =>
      advance(schedule, nowMs, unfinished.has(lastTaskIdOf(schedule) ?? ""), most),
    ).catch((error) => {
      // As for a zone that only a newer Node.js knows. The schedule keeps its place, and holds up no other.
      log.error(
        { queue: shard.queue, scheduleId: schedule.id },
        `a schedule's next time is unknown: ${messageOf(error)}`,
      );
      return { schedule, runAtMs: [], lookAtMs: nowMs + MINUTE_MS };
    });
    bytesLeft -= bytes * next.runAtMs.length;
    changes.push({ id: schedule.id, ifStamp: stamp, ...next });
  }

  const outcomes = await saveSchedules(store, shard, changes);
  for (const { runAtMs, passedOver } of changes.filter((_, index) => outcomes[index] === "saved")) {
    counters.occurrences.inc(runAtMs.length);
    if (passedOver) counters.passedOver.inc({ reason: passedOver });
  }
  return true;
}
