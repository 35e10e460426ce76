// Pauses, and a queue's concurrency, rate and breaker. Each is judged only while its setting stands.
import { durationMs } from "@belfry/shared/model";
import { LEASE_MS } from "@belfry/shared/store";
import { wasTroubled } from "../faults.ts";
import { pause, world } from "../world/world.ts";
import { isDisturbed } from "./repeats.ts";

/** The limiter's own state may be behind then. */
const isLimiterTroubled = (): boolean => wasTroubled(["clock", "failover"], world.nowMs - LEASE_MS);

const attemptsSince = (queue, sinceMs: number) =>
  world.ledger.attempts.filter((one) => one.queue === queue && !one.isNotice && one.beganAtMs > sinceMs);

/** A worker that is out of touch loses its count. The store's own count of open attempts holds through every fault. */
function takesASlot(attempt): boolean {
  if (attempt.queue.isPull) return world.ledger.isRunning(attempt);
  if (!attempt.request || isDisturbed(attempt)) return false;
  return attempt.request.closedAtMs === undefined
    ? !attempt.isHeld || world.ledger.isRunning(attempt)
    : attempt.isLeftOpen && world.ledger.isRunning(attempt);
}

function checkConcurrency({ key, queue }): void {
  const limit = queue.settings.firm("concurrency");
  const open = limit ? attemptsSince(queue, queue.settings.sinceMs("concurrency")).filter(takesASlot) : [];
  if (open.length > limit && !isLimiterTroubled())
    world.fail(
      "over-concurrency",
      `${open.map((one) => one.key)} are in progress, under a concurrency of ${limit}`,
      key,
    );
}

/** `attempts` have `leftAtMs`. */
export function checkRate(key: string, rate, attempts): void {
  const recent = attempts.filter(({ leftAtMs }) => leftAtMs > world.nowMs - durationMs(rate.per));
  // Whatever holds up a process bunches its starts.
  const even = recent.filter(({ holder, beganAtMs, leftAtMs }) => !wasTroubled([holder, "redis"], beganAtMs, leftAtMs));
  if (even.length > rate.limit && !isLimiterTroubled())
    world.fail("over-rate", `${even.length} starts in ${rate.per}, under a rate of ${rate.limit}`, key);
}

function noteLeft(attempt): void {
  const { key, queue } = attempt;
  attempt.leftAtMs = world.nowMs;
  checkConcurrency(attempt);
  const rate = queue.settings.firm("rate");
  if (rate) checkRate(key, rate, attemptsSince(queue, queue.settings.sinceMs("rate")));
}

/** For holders to hear of a breaker's change, and for it to hear of their attempts. */
const NEWS_MS = 400;

function checkProbe({ key, queue }): void {
  const [breaker, openedAtMs] = [queue.settings.firm("breaker"), world.ledger.breakers.get(queue.name)];
  if (!breaker || openedAtMs === undefined) return;
  const probes = attemptsSince(
    queue,
    Math.max(openedAtMs + NEWS_MS, world.nowMs - durationMs(breaker.cooldown) + NEWS_MS),
  );
  const sinceMs = world.nowMs - 2 * LEASE_MS;
  const isExcused =
    queue.settings.sinceMs(...Object.keys(queue.settings.changes.at(-1).values)) > sinceMs ||
    wasTroubled([...world.services, "redis", "clock"], sinceMs);
  if (probes.length > 1 && !isExcused)
    world.fail("breaker", `${probes.map((one) => one.key)} begin within one cooldown`, key);
}

async function expectOpen(queue): Promise<void> {
  const [breaker, atMs] = [queue.settings.firm("breaker"), world.nowMs];
  if (!breaker || world.ledger.breakers.has(queue.name)) return;
  await pause(NEWS_MS);
  const fromMs = atMs - 2 * LEASE_MS;
  const attempts = attemptsSince(queue, 0).filter(
    ({ life, key }) => world.ledger.tasks.get(key)?.life === life || !queue.settings.values.lease,
  );
  const outcomes = attempts
    .flatMap((one) => one.outcomes.map((outcome) => ({ ...outcome, one })))
    .filter((one) => one.atMs > fromMs);
  const lastSuccessMs = Math.max(
    fromMs,
    ...attemptsSince(queue, 0).flatMap((one) =>
      one.outcomes.filter(({ kind }) => kind === "succeeded").map((outcome) => outcome.atMs),
    ),
  );
  const failures = outcomes.filter(
    ({ kind, atMs: failedAtMs, one, isReport }) =>
      kind === "failed" &&
      !isReport &&
      failedAtMs <= atMs &&
      failedAtMs > lastSuccessMs + NEWS_MS &&
      one.beganAtMs > queue.settings.sinceMs("breaker"),
  );
  const wasOpen = queue.breakerOpenAtMs > fromMs || world.ledger.breakers.has(queue.name);
  if (failures.length >= breaker.failures && !wasOpen && !wasTroubled([...world.services, "redis", "clock"], fromMs))
    world.fail("breaker", `it stays closed after ${failures.length} failures`, queue.name);
}

export function watchLimits(): void {
  const isPaused = ({ queue, isNotice }) =>
    world.everything.firm("paused") || (!isNotice && queue.settings.firm("paused"));

  world.on("begin", (attempt) => {
    const { key, queue, group, isNotice } = attempt;
    if (isPaused(attempt) || (!isNotice && queue.groups.get(group)?.firm("paused")))
      world.fail("paused", "it begins during a pause", key);
    if (isNotice) return;
    checkProbe(attempt);
    if (queue.isPull) noteLeft(attempt);
  });
  world.on("sent", noteLeft);
  world.on("outcome", ({ queue }, { kind }) => kind === "failed" && expectOpen(queue));

  world.on("closed", (queue, openedAtMs) => {
    queue.breakerOpenAtMs = world.nowMs;
    const isProbed = attemptsSince(queue, openedAtMs).some(({ outcomes }) =>
      outcomes.some(({ kind }) => kind === "succeeded"),
    );
    const isKept =
      queue.settings.firm("breaker") &&
      queue.settings.sinceMs("breaker") < openedAtMs &&
      queue.droppedAtMs === undefined;
    if (isKept && !isProbed && !wasTroubled(["clock"], 0))
      world.fail("breaker", "it closes, though no probe has succeeded", queue.name);
  });
}
