import type { Queue, QueueSettings } from "@belfry/client";
import { QUEUE_NAME } from "@belfry/shared/model";
import type { JSX } from "preact";
import { go, link } from "../address.ts";
import {
  credentialFields,
  groupLimitFields,
  HOURS_FIELDS,
  RETRY_FIELDS,
  rateFields,
  requestFields,
  YES_OR_NO,
} from "../forms/delivery-fields.ts";
import { Dialog } from "../forms/dialog.tsx";
import { unlessMissing } from "../forms/errors.ts";
import { type Field, FieldError, type Filled, type Section } from "../forms/field.ts";
import { patchOf } from "../forms/patch.ts";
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
  {
    name: "target.url",
    label: "URL",
    leads: true,
    example: "https://",
    hint: "For tasks that have none of their own.",
  },
];

const LIMITS: Field[] = [
  ...rateFields("rate"),
  { name: "concurrency", label: "Attempts at once", kind: "number" },
  { name: "spread", label: "Spread starts over", example: "30m" },
  { name: "breaker.failures", label: "Breaker opens after", kind: "number", hint: "Failures in a row.", leads: true },
  { name: "breaker.cooldown", label: "Breaker probes every", usual: "1m", hint: "Until a probe succeeds." },
];

const BUNDLES: Field[] = [
  { name: "bundle.max", label: "Most tasks in one request", kind: "number", example: "One, if empty", leads: true },
  { name: "bundle.wait", label: "A group's request waits to fill for", example: "0s" },
];

const ALLOWED: Field = {
  name: "allowedTargets",
  label: "Allowed targets",
  kind: "list",
  example: "public, *.example.com",
};

const KEEPING: Field[] = [
  { name: "keepPayloads", label: "Keep large payloads, for replays", choices: YES_OR_NO },
  { name: "keepResponse", label: "Keep the target's answer", choices: YES_OR_NO },
  { name: "retention", label: "Keep finished tasks for", example: "24h" },
  { name: "deadRetention", label: "Keep dead tasks for", example: "For ever, if empty" },
  { name: "lease", label: "Lease", example: "30s", hint: "How long an open attempt lasts without a heartbeat." },
];

const callback = (path: string, when: string): Section => ({
  title: `A callback ${when}`,
  fields: [
    { name: `${path}.url`, label: `URL ${when}`, leads: true },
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
    { title: "Hours", fields: HOURS_FIELDS },
    { title: "Bundles", fields: BUNDLES },
    { title: "Groups", fields: groupLimitFields("perGroup.") },
    { title: "Retention and lease", fields: KEEPING },
    { title: "Headers and credentials", fields: [...requestFields("target"), ...credentialFields("target"), ALLOWED] },
    callback("onFailure", "on failure"),
    callback("onSuccess", "on success"),
  ];
}

export function EditQueue({ queue }: { queue: Queue }): JSX.Element {
  const { belfry, may } = useSession();
  async function submit(filled: Filled): Promise<string> {
    if (filled.changed.size === 0) return "Nothing was changed.";
    const client = belfry.queue(queue.name);
    await client.update(patchOf(filled, await client.get()));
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
