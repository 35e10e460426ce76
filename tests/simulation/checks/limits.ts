// Pauses, and a queue's concurrency and rate. Each is judged only while its setting stands.
import { durationMs } from "@belfry/shared/model";
import { LEASE_MS } from "@belfry/shared/store";
import { wasTroubled } from "../faults/troubles.ts";
import { pause, world } from "../world/world.ts";
import { isDisturbed } from "./repeats.ts";

/** The limiter's own state may be behind then. */
const isLimiterTroubled = (): boolean => wasTroubled(["clock", "failover"], world.nowMs - LEASE_MS);

export const attemptsSince = (queue, sinceMs: number) =>
  world.ledger.attempts.filter(
    (one) => one.queue === queue && !one.isNotice && !one.sharesRequest && one.beganAtMs > sinceMs,
  );

/** A worker that is out of touch loses its count. The store's own count of open attempts holds through every fault. */
function takesASlot(attempt): boolean {
  if (attempt.queue.isPull) return world.ledger.isRunning(attempt);
  if (!attempt.request || isDisturbed(attempt)) return false;
  return attempt.request.closedAtMs === undefined
    ? !attempt.isHeld || world.ledger.isRunning(attempt)
    : attempt.isLeftOpen && world.ledger.isRunning(attempt);
}

/** It has been in trouble ever since Redis's clock stepped, so it dates its permits by the old one. */
function hasMissedAStep(holder): boolean {
  let sinceMs = world.nowMs;
  for (const { of, fromMs, toMs } of world.troubles.toReversed())
    if (of === holder && toMs >= sinceMs) sinceMs = Math.min(sinceMs, fromMs);
  return wasTroubled(["clock"], sinceMs);
}

/** A take that its api had given up on has run after all. No consumer gets that task. */
const isUnheardOf = ({ queue, holder, beganAtMs, isHandedOver }): boolean =>
  queue.isPull && !isHandedOver && wasTroubled([holder], beganAtMs - LEASE_MS);

async function checkConcurrency({ key, queue, holder }): Promise<void> {
  const limit = queue.settings.firm("concurrency");
  const open = limit ? attemptsSince(queue, queue.settings.sinceMs("concurrency")).filter(takesASlot) : [];
  if (!(open.length > limit) || isLimiterTroubled() || hasMissedAStep(holder)) return;
  if (open.some(isUnheardOf)) await pause(LEASE_MS);
  if (open.filter((one) => !isUnheardOf(one)).length > limit)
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

export function watchLimits(): void {
  const isPaused = ({ queue, isNotice }) =>
    world.everything.firm("paused") || (!isNotice && queue.settings.firm("paused"));

  world.on("begin", (attempt) => {
    const { key, queue, group, isNotice } = attempt;
    if (isPaused(attempt) || (!isNotice && queue.groups.get(group)?.firm("paused")))
      world.fail("paused", "it begins during a pause", key);
    if (queue.isPull && !isNotice) noteLeft(attempt);
  });
  world.on("sent", noteLeft);
}
