import { BelfryError, newId, type Queue } from "@belfry/client";
import { QUEUE_NAME } from "@belfry/shared/model";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { go, taskLink } from "../address.ts";
import { BODY_FIELDS, CONTENT_FIELDS, ownUrlFields, RETRY_FIELDS, requestFields } from "../forms/delivery-fields.ts";
import { Dialog } from "../forms/dialog.tsx";
import { type Field, FieldError, type Filled } from "../forms/field.ts";
import { useSession } from "../session.ts";
import { TIME_FIELDS, warnOfPast, whenOf } from "./when.tsx";

const QUEUE: Field = { name: "queue", label: "Queue", isRequired: true, hint: "It comes to exist with the task." };
const NAMES: Field[] = [
  { name: "id", label: "Id", example: "Made up, if empty" },
  { name: "group", label: "Group", example: "None, if empty" },
];

/** With no `queue`, it asks for one. */
export function NewTask({ queue, initial }: { queue?: Queue; initial?: object }): JSX.Element {
  const { belfry } = useSession();
  // One for the life of the form, so that trying again after a lost answer makes no second task.
  const [spareId] = useState(newId);

  async function submit({ values: { queue: name = queue?.name, ...values } }: Filled): Promise<string> {
    if (typeof name !== "string" || !QUEUE_NAME.test(name))
      throw new FieldError("queue", "must be letters, digits, dots, dashes and underscores");
    try {
      go(taskLink(await belfry.queue(name).tasks.create({ id: spareId, ...values, ...whenOf(values) })));
      return "The task is scheduled.";
    } catch (error) {
      if (!(error instanceof BelfryError && error.code === "id_in_use" && error.task)) throw error;
      if (values.id) throw new FieldError("id", "belongs to another task");
      go(taskLink(error.task));
      return "The first try had arrived. This is its task, without what you changed since.";
    }
  }

  const sections = [
    { fields: [...(queue ? [] : [QUEUE]), ...NAMES, ...TIME_FIELDS, ...ownUrlFields(queue ?? {}), ...CONTENT_FIELDS] },
    { title: "Retries", fields: RETRY_FIELDS },
    { title: "Headers and body", fields: [...(queue?.pull ? [] : requestFields("target")), ...BODY_FIELDS] },
  ];
  return (
    <Dialog title="New task" confirm="Create" live={warnOfPast} {...{ sections, initial, submit }}>
      <p class="muted">With no time, it runs now.</p>
    </Dialog>
  );
}
