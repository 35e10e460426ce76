import { fullId, groupOf, ownId } from "../group.ts";
import { RESERVED_ID_PREFIX } from "../limits.ts";

const BEFORE_SCHEDULE_ID = /^belfry:(trigger-)?\d+:/;

/** How much longer than its schedule's id an occurrence's can be. */
export const OCCURRENCE_PREFIX_BYTES = 32;

/** These ids are full ones, so an occurrence is in its schedule's group. */
export function occurrenceId(scheduleId: string, atMs: number, isTriggered = false): string {
  const id = `${RESERVED_ID_PREFIX}${isTriggered ? "trigger-" : ""}${atMs}:${ownId(scheduleId)}`;
  return fullId(id, groupOf(scheduleId));
}

/** Undefined for a task that is no occurrence. */
export function scheduleIdOf(taskId: string): string | undefined {
  const id = ownId(taskId);
  const prefix = id.startsWith(RESERVED_ID_PREFIX) ? BEFORE_SCHEDULE_ID.exec(id)?.[0] : undefined;
  return prefix && fullId(id.slice(prefix.length), groupOf(taskId));
}
