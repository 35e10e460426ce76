import { DAY_MS, type GroupSettings } from "@belfry/shared/model";
import type { z } from "zod";
import { field, fields, ignored } from "./check.ts";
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
};

export const ORDER_NEEDS_ONE = "needs a concurrency of 1, because attempts that run at once keep no order";

type Given = z.output<z.ZodObject<typeof limitFields>> & { hours?: GroupSettings["hours"] | null };

function toSettings(schema: z.ZodType<Given, unknown>): z.ZodType<GroupSettings, unknown> {
  return schema
    .refine(({ ordered, concurrency }) => !ordered || (concurrency ?? 1) === 1, {
      path: ["ordered"],
      message: ORDER_NEEDS_ONE,
    })
    .transform(({ concurrency, ordered, rate, hours }) => withoutNulls({ concurrency, ordered, rate, hours }));
}

export const perGroup = toSettings(
  fields(limitFields).meta({
    title: "PerGroupInput",
    description: "Applies to each group by itself, within the queue's own limits.",
  }),
);

const READ_ONLY = ["group", "unfinished", "paused", "nextTaskId", "waitingOn"];

export const groupBody = toSettings(
  fields({
    ...limitFields,
    hours: hours.nullish(),
    ...(Object.fromEntries(READ_ONLY.map((name) => [name, ignored])) as object),
  }).meta({
    examples: [{ concurrency: 10, rate: { limit: 100, per: "1s" } }],
  }),
);
