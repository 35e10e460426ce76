import { backoffMs, durationMs, type RetryPolicy, type Verdict } from "@belfry/shared/model";
import type { Reply } from "./reply.ts";

export type Outcome = Exclude<Reply, { kind: "withdrawn" }>;

export function succeeded(outcome: Outcome): boolean {
  return outcome.kind === "published" || (outcome.kind === "answered" && outcome.status >= 200 && outcome.status < 300);
}

export function judge(
  outcome: Outcome,
  attemptNumber: number,
  policy: RetryPolicy,
  nowMs: number,
  random: () => number,
): Verdict {
  if (succeeded(outcome)) return { kind: "succeeded" };
  if (outcome.kind === "forbidden") return { kind: "dead", reason: "forbidden" };
  const answer = outcome.kind === "answered" ? outcome : undefined;
  if (answer?.status === 410 || answer?.belfryRetry?.trim().toLowerCase() === "never") {
    return { kind: "dead", reason: "refused" };
  }
  if (attemptNumber >= policy.maxAttempts) return { kind: "dead", reason: "exhausted" };
  // Retry-After only lengthens a wait. A target that always said 0 would otherwise use up every attempt at once.
  const askedMs = Math.min(retryAfterMs(answer?.retryAfter?.trim() ?? "", nowMs), durationMs(policy.maxDelay));
  return { kind: "retry", waitMs: Math.max(backoffMs(policy, attemptNumber, random), askedMs) };
}

/** Seconds or an HTTP date. Anything else asks for nothing. */
function retryAfterMs(header: string, nowMs: number): number {
  if (/^\d+(\.\d+)?$/.test(header)) return Math.ceil(Number(header) * 1000);
  if (!/^[A-Z][a-z]{2}/.test(header)) return 0;
  // The asctime form names no zone, and means GMT.
  return Math.ceil(Date.parse(/(GMT|UTC|[+-]\d{4})$/.test(header) ? header : `${header} GMT`) - nowMs) || 0;
}
