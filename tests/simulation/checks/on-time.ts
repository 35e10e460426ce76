// Promises 5 and 6. A task that nothing holds back is on time while a worker is well, and no work follows what is only stored.
import { wasTroubled } from "../faults/troubles.ts";
import { world } from "../world/world.ts";

/** With no fault; and with any number of faults, as long as Redis and one worker have none. */
const ON_TIME_MS = 150;
const TAKEN_OVER_MS = 1500;
/** How long the effects of a fault can outlast it: a poller's rest, or the session of a dead consumer. */
const SETTLING_MS = 5000;

/** Where slots are few, a queue may wait for its own attempts, but for no other queue's. */
function waitedForASlot(attempt, sinceMs: number): boolean {
  const hadOne = (one) => one !== attempt && one.queue === attempt.queue && !(one.request?.closedAtMs < sinceMs);
  return world.installation.slots < 100 && world.ledger.attempts.some((one) => !one.isNotice && hadOne(one));
}

function isHeldBack(attempt, sinceMs: number): boolean {
  const { queue, group, life } = attempt;
  const isLimited = ["concurrency", "rate", "breaker"].some((name) => queue.settings.ever(name).length > 0);
  const wasPaused = [queue.settings, world.everything].some((one) => one.sinceMs("paused") > sinceMs);
  return queue.isPull || group || isLimited || wasPaused || life.hasWaited || waitedForASlot(attempt, sinceMs);
}

/** While older tasks start, the queue looks like a backlog that drains, and a lost ref waits to be published again. */
const wasOvertaken = ({ queue, task }, sinceMs: number): boolean =>
  world.ledger.attempts.some(
    (one) => one.queue === queue && one.beganAtMs > sinceMs && one.task.dueAtMs < task.dueAtMs - ON_TIME_MS,
  );

function checkLateness(attempt, before): void {
  const lateMs = Math.min(attempt.storeMs - attempt.task.dueAtMs, world.nowMs - before.savedAtMs);
  const sinceMs = world.nowMs - lateMs;
  if (lateMs <= ON_TIME_MS || isHeldBack(attempt, sinceMs)) return;
  const isWell = (service) =>
    service.does("worker") && !service.isDead && service.readyAtMs < sinceMs && !wasTroubled([service], sinceMs - 1000);
  if (wasTroubled(["redis", "clock", "memory"], sinceMs - 1000) || !world.services.some(isWell)) return;
  // `belfry standalone` does not rescue, so another's claims first wait to be published again.
  const takenOverMs = TAKEN_OVER_MS * (attempt.holder.role === "standalone" ? 2 : 1);
  const isCalm = world.troubles.every(({ toMs }) => toMs < sinceMs - SETTLING_MS);
  if (isCalm || (lateMs > takenOverMs && !wasOvertaken(attempt, sinceMs)))
    world.fail("late", `it begins ${Math.round(lateMs)} ms late`, attempt.key);
}

export function watchLateness(): void {
  world.on("change", (_, after) => {
    if (after?.task.waitsOn === "slots" || after?.task.blockedUntilMs) after.life.hasWaited = true;
  });
  // It is on time from when its hours or its members let it go.
  world.on("change", (before, after) => {
    if (after && /hours|tasks/.test(before?.task.waitsOn) && !after.task.waitsOn) after.savedAtMs = world.nowMs;
  });
  world.on("begin", (attempt, before) => attempt.isNotice || checkLateness(attempt, before));
  world.on("ran", ({ script, by, sleepers }) => {
    if (sleepers > 1 && world.isAsleep && !by.does("api") && !["sweep", "tend-hours"].includes(script))
      world.fail("scans", `${script} reads ${sleepers} tasks that are years from due`);
  });
}
