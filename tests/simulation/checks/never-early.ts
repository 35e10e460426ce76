// Promises 2 and 4. Only what its owner has asked for starts, and not before its time, nor after its expiry.
import { durationMs } from "@belfry/shared/model";
import { LEASE_MS } from "@belfry/shared/store";
import { world } from "../world/world.ts";

const allowedOf = ({ key, life }) =>
  world.subjects.get(key)?.allowed.filter(({ revision }) => revision === life.revision);

function checkTime(attempt, storeMs: number): void {
  const { task, life, askedForMs } = attempt;
  // A retry counts from the clock as it is, which may since have gone back behind the task's own time.
  const reachedMs = life.attempts.length > 1 ? world.redis.clock.latestMs(life.bornAtMs) : storeMs;
  const earlyMs = Math.max(task.dueAtMs - storeMs, Math.max(task.runAtMs, askedForMs) - reachedMs);
  if (earlyMs > 0) world.fail("early", `it leaves ${earlyMs.toFixed(2)} ms early`, attempt.key);
}

function checkExpiry({ key, queue, task, life, storeMs }): void {
  const expiresAfter = task.spec.expiresAfter ?? queue.settings.firm("expiresAfter");
  // A redrive starts the time again, and its life begins with that due time at the latest.
  const fromMs = Math.max(task.runAtMs, life.isRedriven ? life.redrivenToMs : 0);
  if (expiresAfter && Math.floor(storeMs) > fromMs + durationMs(expiresAfter))
    world.fail("expired", "it begins after its expiry", key);
}

function checkDelay(entry): void {
  const { delayMs } = allowedOf(entry)?.[0] ?? {};
  const storedMs = entry.task.runAtMs - Math.floor(world.redis.clock.nowMs);
  if (storedMs < delayMs)
    world.fail("early", `it has a delay of ${delayMs} ms, and is stored for ${storedMs}`, entry.key);
}

/** After a failure or a snooze. */
function checkWait(before, { key, queue, task }): void {
  const { outcomes } = before.attempt;
  const isFailure = task.attemptsEnded > before.task.attemptsEnded;
  if (!isFailure && !task.isSnoozed) return;
  const backoffMs = isFailure ? durationMs(queue.settings.ever("retry")[0].initialDelay) / 2 : 0;
  // An attempt that has timed out has not heard its outcome.
  const isHeard = task.isSnoozed || task.history.at(-1).status === 500;
  const askedMs = isHeard && outcomes.length > 0 ? Math.min(...outcomes.map(({ waitMs = 0 }) => waitMs)) : 0;
  const waitMs = task.dueAtMs - world.redis.clock.nowMs;
  if (waitMs < Math.max(backoffMs, askedMs)) world.fail("early", `it is to wait only ${waitMs} ms`, key);
}

export function watchTimes(): void {
  world.on("change", (before, after, script) => {
    if (!after || after.isNotice) return;
    if (script === "create" && before?.life !== after.life) checkDelay(after);
    if (script === "redrive" && before.life !== after.life)
      Object.assign(after.life, {
        isRedriven: true,
        redrivenToMs: Math.max(after.task.dueAtMs, world.redis.clock.nowMs),
      });
    // An attempt may succeed after a forced cancel, and a replay then asks for that task anew.
    if (script === "redrive" && before.task.state === "succeeded" && allowedOf(after)?.length === 0)
      world.subjects.get(after.key).allowed.push({ revision: after.life.revision, fromMs: 0 });
    if (script === "finish" && before?.task.inAttempt && after.task.state === "scheduled") checkWait(before, after);
  });

  world.on("begin", (attempt) => {
    if (attempt.isNotice) return;
    const allowed = allowedOf(attempt);
    if (allowed?.length === 0)
      world.fail("after-cancel", "it begins, though it was cancelled or replaced", attempt.key);
    attempt.askedForMs = allowed ? Math.min(...allowed.map(({ fromMs }) => fromMs)) : 0;
    if (attempt.queue.isPull) checkTime(attempt, attempt.storeMs);
    checkExpiry(attempt);
  });

  world.on("sent", (attempt) => {
    // A task in its last moment leaves by the time that the clock had.
    checkTime(attempt, world.redis.clock.latestMs(attempt.beganAtMs - LEASE_MS));
    const { held } = world.subjects.get(attempt.key) ?? {};
    if (
      held?.revision === attempt.life.revision &&
      held.atMs > attempt.beganAtMs &&
      !(held.fromMs <= world.redis.clock.nowMs)
    )
      world.fail("after-cancel", "its request leaves after a cancel or a move was answered with 200", attempt.key);
  });
}
