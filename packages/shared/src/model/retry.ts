import { type Duration, durationMs } from "./duration.ts";
import { DAY_MS } from "./limits.ts";
import type { Verdict } from "./task.ts";

export interface Retry {
  maxAttempts?: number;
  initialDelay?: Duration;
  maxDelay?: Duration;
  factor?: number;
  jitter?: boolean;
  /** Exact waits, in place of the fields above. */
  delays?: Duration[];
}

export type RetryPolicy = Required<Omit<Retry, "delays">> & Pick<Retry, "delays">;

const DEFAULT_RETRY = {
  maxAttempts: 20,
  initialDelay: "1s",
  maxDelay: "1h",
  factor: 2,
  jitter: true,
} as const satisfies Retry;

/** Lays a task's fields over its queue's. A task that shapes a backoff of its own sets aside the queue's list. */
export function retryPolicy(queue: Retry = {}, task: Retry = {}): RetryPolicy {
  const shapesBackoff = (task.initialDelay ?? task.factor ?? task.maxDelay ?? task.jitter) !== undefined;
  const delays = task.delays ?? (shapesBackoff ? undefined : queue.delays);
  const initialDelay = task.initialDelay ?? queue.initialDelay ?? DEFAULT_RETRY.initialDelay;
  // A cap that nobody asked for does not shorten a first wait that somebody did.
  const defaultCap =
    durationMs(initialDelay) > durationMs(DEFAULT_RETRY.maxDelay) ? initialDelay : DEFAULT_RETRY.maxDelay;
  return {
    maxAttempts: task.maxAttempts ?? (delays ? delays.length + 1 : (queue.maxAttempts ?? DEFAULT_RETRY.maxAttempts)),
    initialDelay,
    maxDelay: task.maxDelay ?? queue.maxDelay ?? defaultCap,
    factor: task.factor ?? queue.factor ?? DEFAULT_RETRY.factor,
    jitter: task.jitter ?? queue.jitter ?? DEFAULT_RETRY.jitter,
    delays,
  };
}

/** The wait after attempt number `attempt` has failed. */
export function backoffMs(policy: RetryPolicy, attempt: number, random: () => number): number {
  const listed = policy.delays?.[attempt - 1] ?? policy.delays?.at(-1);
  if (listed) return durationMs(listed);
  // The growth overflows to Infinity after many attempts, and 0 times that is NaN.
  const grownMs = durationMs(policy.initialDelay) * policy.factor ** (attempt - 1) || 0;
  const waitMs = Math.min(grownMs, durationMs(policy.maxDelay));
  return Math.ceil(policy.jitter ? (waitMs * (1 + random())) / 2 : waitMs);
}

export const longestWaitMs = ({ delays = [], maxDelay }: RetryPolicy): number =>
  Math.max(...[maxDelay, ...delays].map(durationMs));

/** What follows when attempt number `attempt` has failed. `askedMs` can only lengthen the wait. */
export function afterFailure(
  policy: RetryPolicy,
  attempt: number,
  random: () => number,
  askedMs = 0,
): Extract<Verdict, { kind: "retry" | "dead" }> {
  if (attempt >= policy.maxAttempts) return { kind: "dead", reason: "exhausted" };
  const leastMs = Math.min(askedMs, Math.max(DAY_MS, durationMs(policy.maxDelay)));
  return { kind: "retry", waitMs: Math.max(backoffMs(policy, attempt, random), leastMs) };
}

/** For the breaker. A target that refuses one task for good says nothing about its health. */
export const isFailure = (verdict: Verdict): boolean =>
  verdict.kind === "retry" || (verdict.kind === "dead" && verdict.reason === "exhausted");
