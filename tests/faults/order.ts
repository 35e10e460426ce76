import type { Delivery, History, TaskHistory } from "./history.ts";

/** The earliest moment at which its worker can have been done with it. */
const overAtMs = ({ closedAtMs = Number.POSITIVE_INFINITY, sentAtMs }: Delivery, { timeoutMs }: History) =>
  Math.min(closedAtMs, sentAtMs + timeoutMs);

function endedAtMs({ deliveries }: TaskHistory, history: History): number {
  const isLast = ({ status, attempt }) => status === 200 || status === 410 || attempt === history.maxAttempts;
  return Math.min(...deliveries.filter(isLast).map((delivery) => overAtMs(delivery, history)));
}

/** It comes first, and was surely stored before the other could start. Ids rise within a request. */
function isAhead(one: TaskHistory, other: TaskHistory): boolean {
  const cameTogether = one.create.sentAtMs === other.create.sentAtMs;
  if (one.runAtMs === other.runAtMs)
    return cameTogether ? Number(one.id) < Number(other.id) : one.create.answeredAtMs < other.create.sentAtMs;
  const knownByMs = Math.max(other.runAtMs, other.create.sentAtMs);
  return one.runAtMs < other.runAtMs && (cameTogether || one.create.answeredAtMs < knownByMs);
}

/** The tasks of an ordered group that started before one ahead of them had ended. No fault excuses that. */
export function outOfOrder(tasks: TaskHistory[], history: History): TaskHistory[] {
  // When a change took effect is not known well enough to place its task.
  const placed = tasks.filter(({ change }) => !change).map((task) => ({ task, endMs: endedAtMs(task, history) }));
  return placed.flatMap(({ task }) => {
    const startMs = Math.min(...task.deliveries.map(({ atMs }) => atMs));
    return placed.some((other) => other.endMs > startMs && isAhead(other.task, task)) ? [task] : [];
  });
}

/** The tasks whose request arrived while the group had `limit` others open. `counts` leaves out those that a fault excuses. */
export function overConcurrency(tasks: TaskHistory[], limit: number, history: History, counts): TaskHistory[] {
  const requests = tasks
    .flatMap((task) => task.deliveries.filter((one) => counts(task, one)).map((delivery) => ({ task, delivery })))
    .sort((a, b) => a.delivery.atMs - b.delivery.atMs);
  let openUntilMs = [];
  return requests.flatMap(({ task, delivery }) => {
    const untilMs = overAtMs(delivery, history);
    // It arrived after its timeout, or was over within its millisecond.
    if (untilMs <= delivery.atMs) return [];
    openUntilMs = [...openUntilMs.filter((ms) => ms > delivery.atMs), untilMs];
    return openUntilMs.length > limit ? [task] : [];
  });
}
