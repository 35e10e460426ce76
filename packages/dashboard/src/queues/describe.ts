import type { GroupSettings, Hours, QueueSettings, Retry, Target } from "@belfry/client";
import { type Retry as Given, retryPolicy } from "@belfry/shared/model";
import { count, counted } from "../format.ts";

export const describeTarget = (target?: Target): string | undefined =>
  target && ("url" in target ? `${target.method ?? "POST"} ${target.url}` : `Kafka topic ${target.topic}`);

/** Their values are hidden. */
export const describeHeaders = (target?: Target): string => Object.keys(target?.headers ?? {}).join(", ");

export function describeRetry(ofQueue?: Retry, own?: Retry): string {
  const { maxAttempts, delays, initialDelay, maxDelay } = retryPolicy(ofQueue as Given, own as Given);
  if (maxAttempts === 1) return "None";
  return `Up to ${counted(maxAttempts, "attempt")}, waiting ${delays ? delays.join(", ") : `from ${initialDelay} to ${maxDelay}`}`;
}

export const describeHours = ({ from, to, days, timezone }: Hours = {}): string =>
  [days?.join(" "), from && `${from} to ${to}`, timezone].filter(Boolean).join(", ");

export const describeDelivery = ({ pull, target }: QueueSettings): string =>
  pull ? "Consumers take its tasks" : (describeTarget(target) ?? "Each task's own");

export const describeBreaker = ({ breaker }: GroupSettings = {}): string | undefined =>
  breaker &&
  `It opens after ${breaker.failures} failures in a row, and then probes every ${breaker.cooldown}.${breaker.pauseAfter ? ` The group is paused after ${breaker.pauseAfter}.` : ""}`;

/** Of a queue or a group. */
export function describeLimits({
  rate,
  concurrency,
  ordered,
  spread,
  maxTasks,
  pauseOnDead,
}: QueueSettings & GroupSettings): string {
  const limits = [
    rate && `${count(rate.limit)} per ${rate.per}`,
    concurrency && `${count(concurrency)} at once`,
    ordered !== undefined && (ordered ? "in order" : "in any order"),
    pauseOnDead && "paused when a task dies",
    spread && `spread over ${spread}`,
    maxTasks && `up to ${count(maxTasks)} tasks`,
  ];
  return limits.filter(Boolean).join(", ");
}
