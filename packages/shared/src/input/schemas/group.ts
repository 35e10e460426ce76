import { DAY_MS, type GroupSettings, type HttpTarget } from "@belfry/shared/model";
import type { z } from "zod";
import { field, fields, ignored } from "./check.ts";
import { queueTarget } from "./credentials.ts";
import { hours } from "./hours.ts";
import { duration, flag, NAME_TYPE, number, readNewId, withoutNulls } from "./values.ts";

export const groupName = (description: string): z.ZodType<string, unknown> =>
  field(readNewId, { ...NAME_TYPE, description, examples: ["customer-7"] });

/** The query of a route that names one task or schedule. */
export const inGroup = fields({
  group: field(readNewId, { type: "string", description: "Its group, if it has one." }).optional(),
});

export const rateFields = fields({
  limit: number(1, 1_000_000_000, "This many starts,"),
  per: duration("in this long.", "1s", 1, 366 * DAY_MS),
}).meta({ title: "RateInput" });

const limitFields = {
  concurrency: number(1, 1_000_000, "The most attempts of one group at once; 1 by default.").nullish(),
  ordered: flag(
    "A task that has started keeps its group waiting until it ends, through its retries. On by default where `concurrency` is 1.",
  ).nullish(),
  rate: rateFields.meta({ description: "For one group. Starts are paced evenly." }).nullish(),
  breaker: fields({
    failures: number(1, 1_000_000, "After this many failed attempts in a row, the group holds its tasks."),
    cooldown: duration("It then sends one probe in this long, until one succeeds.", "5m", 1, 366 * DAY_MS),
    pauseAfter: duration("It is paused once it has failed for this long.", "5d", 1, 366 * DAY_MS).nullish(),
  })
    .meta({ title: "GroupBreakerInput" })
    .transform(({ failures, cooldown, pauseAfter }) => ({ failures, cooldown, ...withoutNulls({ pauseAfter }) }))
    .nullish(),
  pauseOnDead: flag("A task that dies pauses its group, so that nothing passes it.").nullish(),
};

export const ORDER_NEEDS_ONE = "needs a concurrency of 1, because attempts that run at once keep no order";

export const perGroup = fields(limitFields)
  .meta({ title: "PerGroupInput", description: "Applies to each group by itself, within the queue's own limits." })
  .refine(({ ordered, concurrency }) => !ordered || (concurrency ?? 1) === 1, {
    path: ["ordered"],
    message: ORDER_NEEDS_ONE,
  })
  .transform((given): GroupSettings => withoutNulls(given));

const READ_ONLY = [
  ...["group", "unfinished", "paused", "pausedBecause", "nextTaskId", "waitingOn"],
  ...["failingSince", "breakerOpenedAt", "nextProbeAt", "heldUntil"],
];

export type GroupInput = GroupSettings & { target?: HttpTarget };
/** With its nulls, which a PATCH needs. */
export type GivenGroup = { [Name in keyof GroupInput]?: GroupInput[Name] | null };

export const groupBody = fields({
  ...limitFields,
  hours: hours.nullish(),
  target: queueTarget.refine((target) => "url" in target, "must have a url; a group cannot have a topic").nullish(),
  ...(Object.fromEntries(READ_ONLY.map((name) => [name, ignored])) as object),
})
  .meta({ title: "GroupInput", examples: [{ concurrency: 10, rate: { limit: 100, per: "1s" } }] })
  .transform(
    (given) => Object.fromEntries(Object.entries(given).filter(([name]) => !READ_ONLY.includes(name))) as GivenGroup,
  );
