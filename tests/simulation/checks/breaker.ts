// A breaker opens after its failures, lets one probe through in each cooldown, and is closed only by a probe.
import { durationMs } from "@belfry/shared/model";
import { LEASE_MS } from "@belfry/shared/store";
import { wasTroubled } from "../faults/troubles.ts";
import { pause, world } from "../world/world.ts";
import { attemptsSince } from "./limits.ts";

/** For holders to hear of a breaker's change, and for it to hear of their attempts. */
const NEWS_MS = 400;
/** A failure is reported at once, behind at most one other call and a short rest. */
const FAILURE_MS = 60;

const wasAnyTroubled = (attempts, sinceMs: number): boolean =>
  wasTroubled([...attempts.map(({ holder }) => holder), "redis", "clock"], sinceMs);

/** A bundle has succeeded if any of its tasks has. */
function outcomesOfRequest({ request, outcomes }) {
  const success = request?.attempts?.flatMap((one) => one.outcomes).find(({ kind }) => kind === "succeeded");
  return success ? [success] : outcomes;
}

const outcomesOf = (attempts, wanted: string) =>
  attempts.flatMap((attempt) =>
    outcomesOfRequest(attempt)
      .filter(({ kind }) => kind === wanted)
      .map((outcome) => ({ ...outcome, attempt })),
  );

function checkProbe({ key, queue, isNotice }): void {
  const [breaker, openedAtMs] = [queue.settings.firm("breaker"), world.ledger.breakers.get(queue.name)];
  if (isNotice || !breaker || openedAtMs === undefined) return;
  // Any change of the queue sends a probe at once.
  const changedAtMs = queue.settings.sinceMs(...queue.settings.changes.flatMap(({ values }) => Object.keys(values)));
  const sinceMs = Math.max(openedAtMs, changedAtMs, world.nowMs - durationMs(breaker.cooldown)) + NEWS_MS;
  // Which tasks share a request is known only once it has left.
  const probes = attemptsSince(queue, sinceMs).filter(
    ({ request }) => request || queue.settings.ever("bundle").length === 0,
  );
  if (probes.length > 1 && !wasAnyTroubled(probes, sinceMs - NEWS_MS))
    world.fail("breaker", `${probes.map((one) => one.key)} begin within one cooldown`, key);
}

/** It counts only targets' answers, since a report may have come too late to count. */
async function expectOpen(queue): Promise<void> {
  const [breaker, atMs] = [queue.settings.firm("breaker"), world.nowMs];
  if (!breaker || world.ledger.breakers.has(queue.name)) return;
  await pause(FAILURE_MS);
  const all = attemptsSince(queue, 0);
  const sinceMs = Math.max(atMs - LEASE_MS, ...outcomesOf(all, "succeeded").map((one) => one.atMs + NEWS_MS));
  const failures = outcomesOf(attemptsSince(queue, queue.settings.sinceMs("breaker")), "failed").filter(
    (one) => !one.isReport && one.atMs > sinceMs && one.atMs <= atMs,
  );
  const wasOpen = queue.breakerClosedAtMs > sinceMs || world.ledger.breakers.has(queue.name);
  // A holder that is held up may report an earlier success in between.
  if (failures.length >= breaker.failures && !wasOpen && !wasAnyTroubled(all, sinceMs - LEASE_MS))
    world.fail("breaker", `it stays closed after ${failures.length} failures`, queue.name);
}

function checkClosing(queue, openedAtMs: number): void {
  queue.breakerClosedAtMs = world.nowMs;
  const isProbed = outcomesOf(attemptsSince(queue, openedAtMs), "succeeded").length > 0;
  const isKept =
    queue.settings.firm("breaker") && queue.settings.sinceMs("breaker") < openedAtMs && queue.droppedAtMs === undefined;
  if (isKept && !isProbed && !wasTroubled(["clock"], 0))
    world.fail("breaker", "it closes, though no probe has succeeded", queue.name);
}

export function watchBreakers(): void {
  world.on("begin", checkProbe);
  world.on("outcome", ({ queue }, { kind }) => kind === "failed" && expectOpen(queue));
  world.on("closed", checkClosing);
}
