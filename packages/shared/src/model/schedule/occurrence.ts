import { RESERVED_ID_PREFIX } from "../limits.ts";

const BEFORE_SCHEDULE_ID = /^belfry:(trigger-)?\d+:/;

/** How much longer than its schedule's id an occurrence's can be. */
export const OCCURRENCE_PREFIX_BYTES = 32;

export function occurrenceId(scheduleId: string, atMs: number, isTriggered = false): string {
  return `${RESERVED_ID_PREFIX}${isTriggered ? "trigger-" : ""}${atMs}:${scheduleId}`;
}

/** Undefined for a task that is no occurrence. */
export function scheduleIdOf(taskId: string): string | undefined {
  const prefix = taskId.startsWith(RESERVED_ID_PREFIX) ? BEFORE_SCHEDULE_ID.exec(taskId)?.[0] : undefined;
  return prefix && taskId.slice(prefix.length);
}
