import { newId, type Queue } from "@belfry/client";
import { QUEUE_NAME } from "@belfry/shared/model";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { go, taskLink } from "../address.ts";
import {
  BODY_FIELDS,
  CONTENT_FIELDS,
  ownUrlFields,
  PRIORITY_AND_HOURS,
  RETRY_FIELDS,
  requestFields,
  YES_OR_NO,
} from "../forms/delivery-fields.ts";
import { Dialog } from "../forms/dialog.tsx";
import { isUnsure, unlessMissing } from "../forms/errors.ts";
import { type Field, FieldError, type Filled } from "../forms/field.ts";
import { useSession } from "../session.ts";
import { TIME_FIELDS, warnOfPast, whenOf } from "./when.tsx";

const QUEUE: Field = { name: "queue", label: "Queue", isRequired: true, hint: "It comes to exist with the task." };
const NAMES: Field[] = [
  { name: "id", label: "Id", example: "Made up, if empty" },
  { name: "group", label: "Group", example: "None, if empty" },
];

const AFTER: Field[] = [
  { name: "after.ids", label: "After these ids, one on each line", kind: "rows" },
  { name: "after.tag", label: "Or after all with the tag" },
  { name: "after.queue", label: "Their queue", example: "The same, if empty" },
  { name: "after.delay", label: "And then wait", example: "10m" },
  { name: "after.always", label: "Run even if some fail", choices: YES_OR_NO },
];

/** With no `queue`, it asks for one. */
export function NewTask({ queue, initial }: { queue?: Queue; initial?: object }): JSX.Element {
  const { belfry } = useSession();
  // One for the life of the form, so that trying again after a lost answer makes no second task.
  const [spareId] = useState(newId);
  /** The tasks that were sent, and may have arrived. */
  const [unanswered] = useState(() => new Set<string>());

  async function submit({ values: { queue: name = queue?.name, ...values } }: Filled): Promise<string> {
    if (typeof name !== "string" || !QUEUE_NAME.test(name))
      throw new FieldError("queue", "must be letters, digits, dots, dashes and underscores");
    const { tasks } = belfry.queue(name);
    const task = { id: spareId, group: undefined, ...values, ...whenOf(values) };
    const link = taskLink({ queue: name, ...task });
    // Belfry answers a repeat as it does a new task, even where that has ended or has another time.
    const stored = await unlessMissing(tasks.get(task.id, { group: task.group }));
    if (stored && unanswered.has(link)) {
      go(link);
      return "The first try had arrived. This is its task, without anything that you changed since.";
    }
    if (stored && (stored.state !== "cancelled" || stored.final))
      throw new FieldError("id", `belongs to a task that is ${stored.state}`);
    await tasks.create(task).catch((error) => {
      if (isUnsure(error)) unanswered.add(link);
      throw error;
    });
    go(link);
    return "The task is scheduled.";
  }

  const sections = [
    { fields: [...(queue ? [] : [QUEUE]), ...NAMES, ...TIME_FIELDS, ...ownUrlFields(queue ?? {}), ...CONTENT_FIELDS] },
    PRIORITY_AND_HOURS,
    { title: "After other tasks", fields: AFTER },
    { title: "Retries", fields: RETRY_FIELDS },
    { title: "Headers and body", fields: [...(queue?.pull ? [] : requestFields("target")), ...BODY_FIELDS] },
  ];
  return (
    <Dialog title="New task" confirm="Create" live={warnOfPast} {...{ sections, initial, submit }}>
      <p class="muted">With no time, it runs now.</p>
    </Dialog>
  );
}
