import { readDuration } from "@belfry/shared/input";
import { afterFailure, longestWaitMs, type RetryPolicy, type Verdict } from "@belfry/shared/model";
import type { Reply } from "./reply.ts";

export type Outcome = Exclude<Reply, { kind: "withdrawn" }>;

/** A snooze uses no attempt, so a target that always asked for "0s" would be called in a tight loop. */
const LEAST_SNOOZE_MS = 100;

const SHORTAGE_WAIT_MS = 1000;

/** The verdict on an outcome that is no failure. `leaseMs` is given where a 202 leaves the attempt open. */
export function accept(outcome: Outcome, leaseMs?: number): Verdict | undefined {
  if (outcome.kind !== "answered") return outcome.kind === "published" ? { kind: "succeeded" } : undefined;
  if (outcome.snooze !== undefined) {
    const waitMs = readDuration(outcome.snooze);
    // One that cannot be read is a failure, whatever the status: its target has not done the work.
    return typeof waitMs === "number" ? { kind: "snoozed", waitMs: Math.max(waitMs, LEAST_SNOOZE_MS) } : undefined;
  }
  if (outcome.status === 202 && leaseMs) return { kind: "open", leaseMs };
  return outcome.status >= 200 && outcome.status < 300 ? { kind: "succeeded" } : undefined;
}

/** The verdict on a failure. A stranger cannot ask for a longer wait than the policy has. */
export function judge(
  outcome: Outcome,
  attemptNumber: number,
  policy: RetryPolicy,
  nowMs: number,
  random: () => number,
  isFromStranger = false,
): Verdict {
  const errorClass = outcome.kind === "failed" && outcome.errorClass;
  if (errorClass === "forbidden") return { kind: "dead", reason: "forbidden" };
  // The request never left, and neither the task nor its target is to blame.
  if (errorClass === "shortage") return { kind: "snoozed", waitMs: Math.ceil(SHORTAGE_WAIT_MS * (1 + random())) };
  const answer = outcome.kind === "answered" ? outcome : undefined;
  if (answer?.status === 410 || answer?.belfryRetry?.trim().toLowerCase() === "never") {
    return { kind: "dead", reason: "refused" };
  }
  // Retry-After only lengthens a wait. A target that always said 0 would otherwise use up every attempt at once.
  const askedMs = retryAfterMs(answer?.retryAfter?.trim() ?? "", nowMs);
  return afterFailure(
    policy,
    attemptNumber,
    random,
    isFromStranger ? Math.min(askedMs, longestWaitMs(policy)) : askedMs,
  );
}

/** Seconds or an HTTP date. Anything else asks for nothing. */
export function retryAfterMs(header: string, nowMs: number): number {
  if (/^\d+(\.\d+)?$/.test(header)) return Math.ceil(Number(header) * 1000);
  if (!/^[A-Z][a-z]{2}/.test(header)) return 0;
  // The asctime form names no zone, and means GMT.
  return Math.ceil(Date.parse(/(GMT|UTC|[+-]\d{4})$/.test(header) ? header : `${header} GMT`) - nowMs) || 0;
}
