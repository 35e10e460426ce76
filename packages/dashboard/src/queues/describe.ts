import type { GroupSettings, QueueSettings } from "@belfry/client";
import { count } from "../format.ts";
import { describeTarget } from "../parts/marks.tsx";

export const describeDelivery = ({ pull, target }: QueueSettings): string =>
  pull ? "Consumers take its tasks" : (describeTarget(target) ?? "Each task's own");

/** Of a queue or a group. */
export function describeLimits({
  rate,
  concurrency,
  ordered,
  spread,
  maxTasks,
}: QueueSettings & GroupSettings): string {
  const limits = [
    rate && `${count(rate.limit)} per ${rate.per}`,
    concurrency && `${count(concurrency)} at once`,
    ordered !== undefined && (ordered ? "in order" : "in any order"),
    spread && `spread over ${spread}`,
    maxTasks && `up to ${count(maxTasks)} tasks`,
  ];
  return limits.filter(Boolean).join(", ");
}
