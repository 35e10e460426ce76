import { type After, limits, OCCURRENCE_PREFIX_BYTES, QUEUE_NAME, scheduleIdOf } from "@belfry/shared/model";
import type { z } from "zod";
import { Refusal } from "../refusal.ts";
import { field, fields } from "./check.ts";
import { groupName } from "./group.ts";
import { duration, flag, list, NAME_TYPE, readName, tag, withoutNulls } from "./values.ts";

/** That of any task, an occurrence included. */
export function readTaskId(value: unknown): string | Refusal {
  const isOccurrence = typeof value === "string" && scheduleIdOf(value) !== undefined;
  return readName(value, limits.idBytes + (isOccurrence ? OCCURRENCE_PREFIX_BYTES : 0));
}

const readQueueName = (value: unknown): string | Refusal =>
  typeof value === "string" && QUEUE_NAME.test(value) ? value : new Refusal("must be a queue's name");

const afterFields = fields({
  queue: field(readQueueName, { type: "string", description: "Theirs. By default, this task's." }).nullish(),
  ids: list(field(readTaskId, NAME_TYPE), 1, limits.afterIds).nullish(),
  group: groupName("That of the `ids`.").nullish(),
  tag: tag.nullish(),
  delay: duration("From the end of the last one.", "10m").nullish(),
  always: flag("Run even if some are dead, expired or cancelled.").nullish(),
}).meta({
  title: "AfterInput",
  description: "Wait until other tasks have ended: those with these `ids`, or those that have this `tag` now.",
});

function toAfter(given: z.output<typeof afterFields>, context: z.RefinementCtx): After {
  const after = withoutNulls({
    ...given,
    ids: given.ids && [...new Set(given.ids)],
    always: given.always || undefined,
  });
  if (!after.ids && !after.tag) context.addIssue('needs ids or tag, like {"ids": ["order-42"]}');
  // It could mean the tasks that match either, or both.
  if (after.ids && after.tag)
    context.addIssue({ code: "custom", path: ["tag"], message: "cannot be given with ids; keep one" });
  if (after.group && !after.ids)
    context.addIssue({ code: "custom", path: ["group"], message: "is that of ids; a tag matches tasks of any group" });
  return after;
}

export const after = afterFields.transform(toAfter);
