import type { Queue, QueueSettings } from "@belfry/client";
import { QUEUE_NAME } from "@belfry/shared/model";
import type { JSX } from "preact";
import { go, link } from "../address.ts";
import { credentialFields, groupLimitFields, RETRY_FIELDS, requestFields } from "../forms/delivery-fields.ts";
import { Dialog } from "../forms/dialog.tsx";
import { unlessMissing } from "../forms/errors.ts";
import { type Field, FieldError, type Filled, type Section, setAt, type Values } from "../forms/field.ts";
import { useSession } from "../session.ts";

const DELIVERY: Field[] = [
  {
    name: "pull",
    label: "Delivery",
    choices: [
      [undefined, "Belfry calls a target"],
      [true, "Consumers take the tasks"],
    ],
  },
  { name: "target.url", label: "URL", example: "https://", hint: "For tasks that have none of their own." },
];

const LIMITS: Field[] = [
  { name: "rate.limit", label: "Rate limit", kind: "number", hint: "The most starts in a period." },
  { name: "rate.per", label: "Rate period", example: "1s", hint: "Such as 1s or 1m." },
  { name: "concurrency", label: "Attempts at once", kind: "number" },
  { name: "spread", label: "Spread starts over", example: "30m" },
  { name: "breaker.failures", label: "Breaker opens after", kind: "number", hint: "Failures in a row." },
  { name: "breaker.cooldown", label: "Breaker probes every", example: "1m", hint: "Until a probe succeeds." },
];

const KEEPING: Field[] = [
  { name: "retention", label: "Keep finished tasks for", example: "24h" },
  { name: "deadRetention", label: "Keep dead tasks for", example: "For ever, if empty" },
  { name: "lease", label: "Lease", example: "30s", hint: "How long an open attempt lasts without a heartbeat." },
];

const callback = (path: string, when: string): Section => ({
  title: `A callback ${when}`,
  fields: [
    { name: `${path}.url`, label: `URL ${when}` },
    ...requestFields(path, ` ${when}`),
    ...credentialFields(path, ` ${when}`),
  ],
});

function sectionsFor(isAdmin: boolean, first: Field[] = []): Section[] {
  const quota: Field[] = isAdmin ? [{ name: "maxTasks", label: "Most unfinished tasks", kind: "number" }] : [];
  return [
    { fields: [...first, ...DELIVERY] },
    { title: "Limits", isOpen: true, fields: [...LIMITS, ...quota] },
    { title: "Retries", fields: RETRY_FIELDS },
    { title: "Groups", fields: groupLimitFields("perGroup.") },
    { title: "Retention and lease", fields: KEEPING },
    { title: "Headers and credentials", fields: [...requestFields("target"), ...credentialFields("target")] },
    callback("onFailure", "on failure"),
    callback("onSuccess", "on success"),
  ];
}

/** Only what was changed, so that a colleague's change stays. `retry` merges by field, and the others are replaced whole. */
function patchOf({ values, changed }: Filled): Values {
  const patch: Values = {};
  // Belfry would take the other field as the wish, and drop the waits.
  const setsBackoff = [...changed].some(([path, value]) => /^retry\.(?!delays)/.test(path) && value !== undefined);
  if (setsBackoff && (values as QueueSettings).retry?.delays)
    throw new FieldError(
      "retry.delays",
      "cannot go with the five fields above it. Clear it, or leave those as they were",
    );
  for (const [path, value] of changed) {
    const [setting = ""] = path.split(".");
    if (setting === "retry") setAt(patch, path, value ?? null);
    else patch[setting] = values[setting] ?? null;
  }
  return patch;
}

export function EditQueue({ queue }: { queue: Queue }): JSX.Element {
  const { belfry, may } = useSession();
  async function submit(filled: Filled): Promise<string> {
    if (filled.changed.size === 0) return "Nothing was changed.";
    await belfry.queue(queue.name).update(patchOf(filled));
    return "The settings are saved.";
  }
  return (
    <Dialog
      title={`Settings of ${queue.name}`}
      confirm="Save"
      sections={sectionsFor(may("admin"))}
      initial={queue}
      submit={submit}
    >
      <p class="muted">A change also applies to tasks that are waiting. An empty field means the default.</p>
    </Dialog>
  );
}

export function NewQueue(): JSX.Element {
  const { belfry, may } = useSession();
  async function submit({ values: { name, ...settings } }: Filled): Promise<string> {
    if (typeof name !== "string" || !QUEUE_NAME.test(name))
      throw new FieldError(
        "name",
        "must be up to 100 letters, digits, dots, dashes and underscores, and begin with a letter or digit",
      );
    const queue = belfry.queue(name);
    if (await unlessMissing(queue.get()))
      throw new FieldError("name", "belongs to a queue that exists. Change that one on its own page");
    await queue.put(settings as QueueSettings);
    go(link(["queues", name]));
    return "The queue is created.";
  }
  const sections = sectionsFor(may("admin"), [{ name: "name", label: "Name", isRequired: true }]);
  return <Dialog title="New queue" confirm="Create" {...{ sections, submit }} />;
}
