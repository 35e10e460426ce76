import type { QueueClient } from "@belfry/client";
import { toJson, warn } from "../../manage/output.ts";
import type { Brakes } from "./read.ts";

/** Gives a queue the pause and the limits of BullMQ's, before any job is in it. Limits that it has already stay. */
export async function adoptBrakes(queue: QueueClient, dryRun: boolean, { paused, ...limits }: Brakes): Promise<void> {
  if (!paused && !limits.concurrency && !limits.rate) return;
  const own = await queue
    .get()
    .catch((error) => (error.code === "queue_not_found" ? undefined : Promise.reject(error)));
  const lacking = {
    concurrency: own?.concurrency ? undefined : limits.concurrency,
    rate: own?.rate ? undefined : limits.rate,
  };
  const lacksLimits = Boolean(lacking.concurrency ?? lacking.rate);
  if (!dryRun) {
    if (!own) await queue.put(lacking);
    else if (lacksLimits) await queue.update(lacking);
    if (paused) await queue.pause();
  }
  const is = dryRun ? "would be" : "is";
  if (lacksLimits) warn(`The queue ${is} limited as BullMQ's is: ${toJson(lacking)}.`);
  if (paused) warn(`BullMQ's queue is paused, so this one ${is} too. \`belfry queues resume\` starts it.`);
}
