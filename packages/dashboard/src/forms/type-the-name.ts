import { FieldError, type Filled, type Section } from "./field.ts";

/** For an action that reaches a whole queue, and cannot be undone. */
export const TYPE_THE_NAME: Section[] = [
  { fields: [{ name: "name", label: "Type the queue's name", isRequired: true }] },
];

export function ensureNamed({ values }: Filled, queue: string): void {
  if (values.name !== queue) throw new FieldError("name", `must be ${queue}`);
}
