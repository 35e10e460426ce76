import { DAY_MS, durationMs, limits, type QueueSettings } from "@belfry/shared/model";
import { parseAllowList } from "@belfry/shared/platform";
import type { z } from "zod";
import { badField } from "../problem.ts";
import { Refusal } from "../refusal.ts";
import { lease } from "./attempt.ts";
import { field, fields, ignored } from "./check.ts";
import { queueTarget } from "./credentials.ts";
import { perGroup, rateFields } from "./group.ts";
import { queueHours } from "./hours.ts";
import { deliveryFields, refuseTimeout, toRetry } from "./task.ts";
import { duration, flag, list, number, withoutNulls } from "./values.ts";

const READ_ONLY = [
  "name",
  "createdAt",
  "paused",
  "counts",
  "schedules",
  "oldestOverdueAt",
  "waitingOn",
  "breakerOpenedAt",
  "nextProbeAt",
];

function readAllowed(value: unknown): string | Refusal {
  const entry = typeof value === "string" && value.length <= 300 ? value.trim() : "";
  return "unreadable" in parseAllowList([entry])
    ? new Refusal('must be one entry, like "public", "*.example.com", "orders:8080", "10.0.0.0/8" or "topic:orders.*"')
    : entry;
}

const settingFields = {
  ...deliveryFields,
  target: queueTarget.nullish(),
  retention: duration("How long succeeded, cancelled and expired tasks are kept.", "24h").nullish(),
  deadRetention: duration(
    "How long dead tasks are kept. By default, until they are redriven or purged.",
    "30d",
  ).nullish(),
  onFailure: queueTarget.nullish(),
  onSuccess: queueTarget.nullish(),
  pull: flag("The queue delivers nothing, and your own processes take its tasks.").nullish(),
  lease: lease("In a queue that pushes, it lets a target answer 202 and report later.").nullish(),
  concurrency: number(1, 1_000_000, "The most attempts at once, across all workers.").nullish(),
  rate: rateFields.meta({ description: "Across all workers. Starts are paced evenly." }).nullish(),
  perGroup: perGroup.nullish(),
  breaker: fields({
    failures: number(1, 1_000_000, "After this many failed attempts in a row, the queue holds its tasks."),
    cooldown: duration("It then sends one probe in this long, until one succeeds.", "30s", 1, 366 * DAY_MS),
  })
    .meta({ title: "BreakerInput" })
    .nullish(),
  spread: duration(
    "Each new task starts at a stable offset within this window after its time.",
    "10m",
    1,
    366 * DAY_MS,
  ).nullish(),
  hours: queueHours.nullish(),
  bundle: fields({
    max: number(2, limits.bundleTasks, "The most tasks in one request."),
    wait: duration(
      "How long a group's request waits to fill. Not at all by default.",
      "10m",
      0,
      366 * DAY_MS,
    ).nullish(),
  })
    .meta({ title: "BundleInput", description: "Sends several tasks in one request, as `{items: [...]}`." })
    .transform(({ max, wait }) => (wait ? { max, wait } : { max }))
    .nullish(),
  allowedTargets: list(field(readAllowed, { type: "string", examples: ["public"] }), 1, limits.allowedTargets)
    .meta({ description: "Where any target in the queue may lead. Without it, a group's may only be `public`." })
    .nullish(),
  keepPayloads: flag("A succeeded task keeps a payload above 1 KiB too, so that it can be replayed.").nullish(),
  keepResponse: flag("A pushed task that succeeds keeps up to 64 KiB of the answer.").nullish(),
  maxTasks: number(1, 1e12, "About the most unfinished tasks and schedules. Only the admin sets it.").nullish(),
};

export type GivenSettings = z.output<z.ZodObject<typeof settingFields>>;

export const settingsBody = fields({
  ...settingFields,
  ...Object.fromEntries(READ_ONLY.map((name) => [name, ignored])),
})
  .meta({
    title: "QueueSettings",
    examples: [{ target: { url: "http://orders.internal/expire" }, retry: { maxAttempts: 5 }, timeout: "10s" }],
  })
  .transform(
    (given) => Object.fromEntries(Object.entries(given).filter(([name]) => !READ_ONLY.includes(name))) as GivenSettings,
  );

/** `retry` merges by field, unless it changes between a backoff and a list. Everything else is replaced whole. */
export function mergeSettings(settings: QueueSettings, given: GivenSettings): QueueSettings {
  const asked = toRetry(given.retry);
  const keepsForm = !asked || Boolean(asked.delays) === Boolean(settings.retry?.delays);
  const retry = given.retry === null ? undefined : toRetry({ ...(keepsForm && settings.retry), ...given.retry });
  const pull = given.pull === undefined ? settings.pull : given.pull;
  const merged = withoutNulls({ ...settings, ...given, retry, pull: pull || undefined });
  if (merged.pull && merged.target)
    throw badField(
      "target",
      'cannot be in a pull queue, which delivers nothing; leave it out, and reset one that the queue has with "target": null',
    );
  const unbundled = merged.pull
    ? "pull"
    : merged.lease
      ? "lease"
      : merged.target && "topic" in merged.target && "a topic";
  if (merged.bundle && unbundled)
    throw badField(
      "bundle",
      `cannot be combined with ${unbundled}; it is for requests to a URL that are answered at once`,
    );
  const tooLong = refuseTimeout(merged.timeout, merged.pull);
  if (tooLong) throw tooLong;
  if (merged.spread && merged.expiresAfter && durationMs(merged.spread) >= durationMs(merged.expiresAfter)) {
    throw badField(
      "spread",
      `is ${merged.spread} and expiresAfter is ${merged.expiresAfter}, so tasks would expire before their turn; make spread the shorter`,
    );
  }
  return merged;
}
