// No attempt starts outside its hours. No fault excuses that.
import { isClosed } from "../workload/hours.ts";
import { world } from "../world/world.ts";

/** Undefined while they are being changed. */
function hoursOf({ queue, group, task }) {
  const settings = queue.groups.get(group);
  if (task.spec.hours || settings?.sinceMs("own") > world.nowMs) return task.spec.hours;
  return settings?.values.own?.hours ?? queue.settings.firm("hours");
}

export function watchHours(): void {
  world.on("begin", (attempt) => {
    const hours = !attempt.isNotice && hoursOf(attempt);
    if (hours && isClosed(hours, Math.max(Math.floor(attempt.storeMs), attempt.task.dueAtMs)))
      world.fail("closed", `it begins at ${hours.to}, when its hours are closed`, attempt.key);
  });
}
