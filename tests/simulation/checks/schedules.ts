// A schedule makes one task for each of its times, and no other.
import { groupOf, ownId, scheduleIdOf } from "@belfry/shared/model";
import { world } from "../world/world.ts";
import { isUnfinished, keyOf } from "./ledger.ts";

const isTriggered = ({ id }) => ownId(id).startsWith("belfry:trigger-");

const timesOf = ({ startAt, endAt, apartMs }) =>
  Array.from({ length: (endAt - startAt) / apartMs + 1 }, (_, n) => startAt + n * apartMs);

const runsOf = ({ queue, id, group }) =>
  world.ledger.lives.filter(
    ({ key, task, isRedriven }) =>
      key.startsWith(`${queue.name}/`) &&
      key.endsWith(`:${id}`) &&
      groupOf(task.id) === group &&
      !isRedriven &&
      !isTriggered(task),
  );

function faultOf(schedule, { task }): string | false {
  const { settings } = schedule;
  if (!timesOf(schedule).includes(task.runAtMs)) return "its time is none of its schedule's";
  if (settings.ever("isBackfilling").length > 0 || schedule.queue.droppedAtMs !== undefined) return false;
  if (settings.firm("isHeld")) return "its schedule is paused or deleted";
  if (task.runAtMs > world.redis.clock.latestMs(0) + 1) return "it is made before its time";
  const runs = runsOf(schedule);
  if (runs.filter((one) => one.task.runAtMs === task.runAtMs).length > 1) return "it is made twice";
  if (runs.length > schedule.maxRuns) return "it is past maxRuns";
  const last = world.ledger.tasks.get(runs.at(-2)?.key);
  const mustSkip =
    schedule.overlap === "skip" && settings.changes.length === 0 && isUnfinished(last) && !last.life.isRedriven;
  return mustSkip && `${last.key} is unfinished`;
}

export function watchSchedules() {
  world.on("change", (before, after) => {
    const id = !before && !after.isNotice && !isTriggered(after.task) && scheduleIdOf(after.task.id);
    const fault = id && faultOf(world.schedules.get(keyOf(after.name, id)), after);
    if (fault) world.fail("schedule", fault, after.key);
  });

  return function atTheEnd(): void {
    for (const schedule of world.schedules.values()) {
      const { misfire, overlap, settings, queue, storedByMs, maxRuns } = schedule;
      const isSimple = misfire === "all" && overlap === "allow" && queue.droppedAtMs === undefined;
      const made = runsOf(schedule).map(({ task }) => task.runAtMs);
      const missed = timesOf(schedule).find((atMs) => atMs > storedByMs && !made.includes(atMs));
      if (isSimple && settings.changes.length === 0 && missed && !(made.length >= maxRuns))
        world.fail("schedule", `it made no task for ${new Date(missed).toISOString()}`, schedule.key);
    }
  };
}
