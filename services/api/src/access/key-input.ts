import {
  badField,
  field,
  fields,
  list,
  number,
  Problem,
  rateFields,
  readName,
  time,
  timezone,
  toWhen,
  withoutNulls,
} from "@belfry/shared/input";
import { limits } from "@belfry/shared/model";
import { ACCESS_LEVELS, type ApiKey } from "@belfry/shared/store";
import { z } from "zod";

const limitFields = {
  expiresAt: time("From then on it is refused.").nullish(),
  timezone: timezone.nullish(),
  quota: fields({
    tasks: number(
      0,
      1e12,
      "About the most unfinished tasks and schedules, in all the queues that it covers.",
    ).nullish(),
    queues: number(0, limits.queues, "It makes no queue while it covers this many.").nullish(),
    rate: rateFields.meta({ description: "Requests, and one more for each further item of a batch." }).nullish(),
  })
    .meta({ title: "QuotaInput" })
    .nullish(),
};

export const newKey = fields({
  name: field((value) => readName(value, 200), { type: "string" }).refine(
    (name) => name.trim().toLowerCase() !== "admin",
    "is how the audit trail shows the admin key; choose another",
  ),
  queues: list(z.string().regex(/^[\w.*-]{1,100}$/, 'must be a queue\'s name, or a pattern like "billing-*"'), 1, 100),
  access: z.enum(ACCESS_LEVELS),
  ...limitFields,
}).meta({ examples: [{ name: "billing service", queues: ["billing-*"], access: "write" }] });

export const keyChange = fields(limitFields, (name) =>
  /^(name|queues|access)$/.test(name) ? "cannot be changed; make another key, and revoke this one" : undefined,
).meta({ examples: [{ quota: { tasks: 100_000 } }] });

/** `null` takes a limit away, and `quota` merges by field. */
export function withLimits(key: ApiKey, given: z.output<typeof keyChange>, nowMs: number): ApiKey {
  const when = toWhen({ runAt: given.expiresAt, timezone: given.timezone }, nowMs);
  if (when instanceof Problem) throw badField("expiresAt", when.errors?.[0]?.message ?? when.detail);
  const quota = given.quota === null ? {} : withoutNulls({ ...key.quota, ...given.quota });
  return {
    ...key,
    expiresAtMs: given.expiresAt === undefined ? key.expiresAtMs : (when as { runAtMs: number } | undefined)?.runAtMs,
    quota: Object.keys(quota).length > 0 ? quota : undefined,
  };
}
