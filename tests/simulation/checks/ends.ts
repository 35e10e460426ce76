// Once the faults have stopped, everything that is due ends.
import { MINUTE_MS } from "@belfry/shared/model";
import { until, world } from "../world/world.ts";
import { isUnfinished } from "./ledger.ts";

/** Longer than a worker's line can be forgotten, and than the slowest rate needs for the largest backlog. */
export const ENDS_WITHIN_MS = 150_000;

const isFarAhead = (atMs: number): boolean => atMs > world.redis.clock.nowMs + 2500;

/** A lease from before the clock went back lapses that much later. */
const hasOldLease = ({ task, attempt }): boolean =>
  isFarAhead(task.state === "running" ? world.redis.clock.latestMs(attempt.beganAtMs) : task.blockedUntilMs);

/** Hours are closed for a minute. But an opening from before the clock went back stays where it is. */
const hasOldOpening = ({ task }): boolean => isFarAhead(task.heldUntilMs - MINUTE_MS);

const isNotDue = (entry): boolean =>
  entry.task.state === "scheduled" && (isFarAhead(entry.task.dueAtMs) || hasOldOpening(entry));

/** Whether its queue or its group has no room for it, because of tasks that rightly wait. */
function isHeldUp({ name, queue, group, isNotice }, waiting): boolean {
  const leased = waiting.filter((one) => one.name === name && hasOldLease(one));
  const { concurrency, perGroup } = queue.settings.values;
  if (isNotice) return false;
  if (leased.filter(({ task }) => task.state === "running").length >= (concurrency ?? Number.POSITIVE_INFINITY))
    return true;
  if (!group) return false;
  if (waiting.some((one) => one.name === name && one.group === group && hasOldOpening(one))) return true;
  const limits = { concurrency: 1, ordered: true, ...(queue.groups.get(group).values.own ?? perGroup) };
  const isAhead = (one) => one.name === name && one.group === group && one.attempt;
  return (
    leased.filter((one) => one.group === group).length >= limits.concurrency ||
    (limits.ordered && waiting.some(isAhead))
  );
}

const waitsForAnother = ({ task }): boolean =>
  task.waitsOn === "tasks" &&
  world.ledger.where((one) => one.task.watches?.some((id) => id in task.after.pending)).length > 0;

/** The tasks that have no reason to be unfinished. */
function owed() {
  // A replacement that was cancelled by force still stands for the attempt that it replaced.
  const waiting = world.ledger.where((entry) => isNotDue(entry) || hasOldLease(entry));
  return world.ledger.where(
    (entry) => isUnfinished(entry) && !waiting.includes(entry) && !isHeldUp(entry, waiting) && !waitsForAnother(entry),
  );
}

export async function expectDueToEnd(): Promise<void> {
  if (await until(() => owed().length === 0, ENDS_WITHIN_MS)) return;
  const [first] = owed();
  if (first)
    world.fail(
      "stranded",
      `it is still ${first.task.state}, ${ENDS_WITHIN_MS / 1000} s after the last fault`,
      first.key,
    );
}
