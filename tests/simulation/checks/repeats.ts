// Promise 3. An attempt is repeated only after a fault that could cut it off, or when its holder has let its lease lapse.
import { wasTroubled } from "../faults/troubles.ts";
import { world } from "../world/world.ts";

export const isDisturbed = ({ holder, beganAtMs }): boolean => wasTroubled([holder, "redis", "clock"], beganAtMs);

function mayBeInterrupted(attempt, script: string): boolean {
  // A take whose caller has hung up is given back.
  if (attempt.queue.isPull && !attempt.isHandedOver) return script === "finish" || isDisturbed(attempt);
  // So is a task that its receiver has not got to, or that did not fit in its bundle after a change of settings.
  const didNotFit =
    !attempt.isHandedOver && attempt.queue.settings.changes.slice(1).some(({ values }) => "bundle" in values);
  const wasBehind = attempt.task.rides === "in-order" && attempt.request !== undefined && attempt.outcomes.length === 0;
  if (script === "finish" && (wasBehind || didNotFit)) return true;
  if (attempt.leaseUntilMs > world.redis.clock.nowMs + 1)
    return wasTroubled(["clock"], attempt.beganAtMs) || (!attempt.queue.isPull && isDisturbed(attempt));
  return attempt.isHeld || isDisturbed(attempt);
}

const isOpen = ({ request }): boolean => request !== undefined && request.closedAtMs === undefined;

export function watchRepeats(): void {
  world.on("change", (before, after, script) => {
    if (before?.task.state !== "running" || after?.life !== before.life || after.task.state !== "scheduled") return;
    const hasNoResult = after.task.attemptsEnded === before.task.attemptsEnded && !after.task.isSnoozed;
    if (hasNoResult && !mayBeInterrupted(before.attempt, script))
      world.fail("needless-repeat", `${script} interrupts its attempt, which no fault has touched`, before.key);
  });

  // A cancel that was forced may have come first.
  world.on("confirmed", (attempt, { kind }) => (attempt.life.hasSucceeded ||= kind === "succeeded"));

  world.on("begin", ({ key, life }, before) => {
    if (life.hasSucceeded) world.fail("needless-repeat", "it begins after a success that was answered with 200", key);
    if (before && before.task.finishedAtMs !== undefined) world.fail("needless-repeat", "it begins after its end", key);
  });

  world.on("sent", (attempt) => {
    const { key, life, queue, beganAtMs } = attempt;
    const entry = world.ledger.tasks.get(key);
    const isOver = entry?.life === life && (entry.attempt !== attempt || !entry.task.inAttempt);
    if (isOver && !wasTroubled(["clock", "failover"], beganAtMs))
      world.fail("needless-repeat", "its request leaves when its attempt is over", key);
    // An attempt that its receiver has ended may still have its request open.
    const others = world.ledger.attempts.filter(
      (one) => one.key === key && one.beganAtMs < beganAtMs && isOpen(one) && !one.isHeld,
    );
    if (others.some((one) => !isDisturbed(one)) && queue.droppedAtMs === undefined)
      world.fail("overlap", "it has two requests open at once", key);
  });
}
