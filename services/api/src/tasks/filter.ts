import {
  field,
  fields,
  flag,
  groupName,
  list,
  number,
  priority,
  Refusal,
  readBounds,
  readName,
  readTaskId,
  tag,
  time,
  timezone,
} from "@belfry/shared/input";
import { isoTime, limits, MASK, STATES } from "@belfry/shared/model";
import type { Filter } from "@belfry/shared/store";
import { z } from "zod";

export const id = field(readTaskId, { type: "string", examples: ["order-42"] });

const conditions = {
  ids: list(id, 0, limits.batchTasks).nullish(),
  group: groupName("Without it, tasks of any group match, and those of none.").nullish(),
  tag: tag.nullish(),
  scheduleId: field((value) => readName(value, limits.idBytes), {
    type: "string",
    description: "The occurrences of this schedule.",
  }).nullish(),
  priority: priority.nullish(),
  error: field((value) => readName(value, limits.errorLength), {
    type: "string",
    description: "A part of the last attempt's error, status or response, in any letter case.",
  }).nullish(),
  errorKind: field((value) => readName(value, limits.errorLength), {
    type: "string",
    description: "Exactly one of the kinds that `GET /errors` names.",
  }).nullish(),
  state: z.enum(STATES).nullish(),
  runAtFrom: time("The earliest `runAt`.").nullish(),
  runAtTo: time("The latest `runAt`.").nullish(),
  finishedFrom: time("The earliest `finishedAt`.").nullish(),
  finishedTo: time("The latest `finishedAt`.").nullish(),
  timezone: timezone.nullish(),
};

export const pageFields = {
  limit: number(1, 1000, "The most items on a page; 100 by default.").optional(),
  cursor: z.string().max(4096).meta({ description: "The last page's `nextCursor`." }).optional(),
};
/** What the cursor of a search for tasks holds. */
export const position = z.object({
  stage: z.int().min(0),
  after: z.object({ score: z.int().min(0), member: z.string() }).optional(),
});
export const DEFAULT_PAGE_ITEMS = 100;
/** Large payloads end a page early, at about this size. */
export const PAGE_BYTES = 4 * 1024 * 1024;

/** A comma may part two ids or belong to one. Reading harms nothing, so both are looked for. */
function readIdsParameter(value: unknown): string[] | Refusal {
  const given = [value].flat().map(String);
  const parts = given.flatMap((text) => text.split(","));
  if (parts.length > limits.batchTasks) return new Refusal(`must have at most ${limits.batchTasks} items`);
  return [...given, ...parts].filter((text) => typeof readTaskId(text) === "string");
}

export const filterParameters = {
  ...conditions,
  ids: field(readIdsParameter, {
    type: "array",
    items: { type: "string" },
    description: "Repeated, or separated by commas.",
  }).optional(),
};

export const listQuery = fields({
  ...filterParameters,
  order: z.enum(["newest"]).meta({ description: "Only finished tasks, the last to finish first." }).optional(),
  ...pageFields,
});

export const bulkFields = {
  ...conditions,
  all: flag("Needed to act on a whole queue, with no condition.").nullish(),
  dryRun: flag("Only count.").nullish(),
  limit: number(1, 10_000, "The most tasks to act on; 1,000 by default.").nullish(),
};

export function toFilter(given: z.output<z.ZodObject<typeof conditions>>): Filter {
  const filter: Filter = {
    ids: given.ids ?? undefined,
    group: given.group ?? undefined,
    tag: given.tag ?? undefined,
    scheduleId: given.scheduleId ?? undefined,
    priority: given.priority ?? undefined,
    error: given.error ?? undefined,
    errorKind: given.errorKind ?? undefined,
    states: given.state ? [given.state] : undefined,
  };
  for (const [from, to] of [
    ["runAtFrom", "runAtTo"],
    ["finishedFrom", "finishedTo"],
  ] as const) {
    [filter[from], filter[to]] = readBounds(given, from, to, given.timezone);
  }
  return filter;
}

/** A filter as the audit trail shows it. */
export function inPlainWords(given: z.output<z.ZodObject<typeof conditions>>): object {
  const { states, runAtFrom, runAtTo, finishedFrom, finishedTo, ...rest } = toFilter(given);
  const times = Object.entries({ runAtFrom, runAtTo, finishedFrom, finishedTo });
  const shown = times.map(([name, ms]) => [name, ms === undefined ? ms : isoTime(ms)]);
  // An error's text may quote a payload, and the trail goes to the log.
  const [error, errorKind] = [rest.error && MASK, rest.errorKind && MASK];
  return { ...rest, error, errorKind, state: states?.[0], ...Object.fromEntries(shown) };
}
