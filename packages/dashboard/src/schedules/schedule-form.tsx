import {
  BatchError,
  BelfryError,
  type NewSchedule as Definition,
  type Queue,
  type Rule,
  type Schedule,
} from "@belfry/client";
import type { JSX } from "preact";
import { go, scheduleLink } from "../address.ts";
import { viewerZone } from "../clock.ts";
import {
  BODY_FIELDS,
  CONTENT_FIELDS,
  ownUrlFields,
  PRIORITY_AND_HOURS,
  RETRY_FIELDS,
  requestFields,
} from "../forms/delivery-fields.ts";
import { Dialog } from "../forms/dialog.tsx";
import {
  type Field,
  FieldError,
  type Filled,
  readFields,
  type Section,
  type Texts,
  textOf,
  type Values,
} from "../forms/field.ts";
import { mayHaveRounded, useSession } from "../session.ts";
import { Preview } from "./preview.tsx";

const NAMES: Field[] = [
  { name: "id", label: "Id", isRequired: true },
  { name: "group", label: "Group", example: "None, if empty" },
];

const RULE: Field[] = [
  { name: "cron", label: "Cron rule", example: "0 9 * * MON-FRI" },
  {
    name: "dialect",
    label: "Written for",
    choices: [
      [undefined, "Belfry"],
      ["vixie", "A crontab"],
      ["quartz", "Quartz"],
      ["spring", "Spring"],
      ["aws", "AWS"],
    ],
  },
  { name: "every", label: "Or an interval", example: "15m" },
  { name: "timezone", label: "Time zone", example: "UTC" },
  { name: "rrule", label: "Or an RRULE", kind: "lines", example: "FREQ=MONTHLY;BYDAY=-1FR;BYHOUR=17" },
];

const BOUNDS: Field[] = [
  { name: "startAt", label: "Starts", example: "2031-03-04 09:00", hint: "In the schedule's time zone." },
  { name: "endAt", label: "Ends", example: "Never, if empty", hint: "Likewise." },
];

export const POLICIES: Field[] = [
  { name: "maxRuns", label: "Most runs", kind: "number" },
  {
    name: "overlap",
    label: "While the last run is unfinished",
    choices: [
      ["allow", "Run anyway"],
      ["skip", "Skip this one"],
    ],
  },
  {
    name: "misfire",
    label: "After an outage",
    choices: [
      ["latest", "Run the latest missed time"],
      ["all", "Run every missed time"],
      ["skip", "Skip what is over a minute late"],
    ],
  },
];

const TIMING = [...RULE, ...BOUNDS];

const sectionsFor = (queue: Queue, names: Field[]): Section[] => [
  { fields: [...names, ...RULE] },
  { title: "What it delivers", isOpen: true, fields: [...ownUrlFields(queue), ...CONTENT_FIELDS] },
  { title: "Start, end and missed runs", fields: [...BOUNDS, ...POLICIES] },
  PRIORITY_AND_HOURS,
  { title: "Retries", fields: RETRY_FIELDS },
  { title: "Headers and body", fields: [...(queue.pull ? [] : requestFields("target")), ...BODY_FIELDS] },
];

const ONE_RULE = "Give a cron rule, an interval or an RRULE, and only one of them";
const hasOneRule = ({ cron, every, rrule }: Rule): boolean => [cron, every, rrule].filter(Boolean).length === 1;

function preview(texts: Texts): JSX.Element {
  const rule = readFields(TIMING, texts, {}).values;
  return hasOneRule(rule) ? <Preview rule={rule} fields={TIMING} /> : <p class="muted">{ONE_RULE}.</p>;
}

function definitionOf(values: Values): Definition {
  if (!hasOneRule(values)) throw new FieldError("cron", ONE_RULE);
  return values;
}

export function NewSchedule({ queue }: { queue: Queue }): JSX.Element {
  const { schedules } = useSession().belfry.queue(queue.name);
  async function submit(filled: Filled): Promise<string> {
    const name = filled.values as { id: string; group?: string };
    const [stored] = await schedules
      .putMany([{ ...definitionOf(filled.values), id: name.id }], { ifAbsent: true })
      .catch((error) => {
        const cause = error instanceof BatchError ? error.failures[0]?.error : error;
        const isTaken = cause instanceof BelfryError && cause.status === 412;
        throw isTaken ? new FieldError("id", "belongs to another schedule") : error;
      });
    go(scheduleLink({ queue: queue.name, id: name.id, group: name.group }));
    return stored?.status === 201 ? "The schedule is created." : "The same schedule was there already.";
  }
  const initial = { timezone: viewerZone(), overlap: "allow", misfire: "latest" };
  return (
    <Dialog
      title="New schedule"
      confirm="Create"
      sections={sectionsFor(queue, NAMES)}
      live={preview}
      {...{ initial, submit }}
    />
  );
}

/** Swedish writes a time as Belfry reads it. */
const inZone = (at: string | undefined, timeZone: string): string | undefined =>
  at && new Date(at).toLocaleString("sv-SE", { timeZone });

export function EditSchedule({ queue, schedule }: { queue: Queue; schedule: Schedule }): JSX.Element {
  const { schedules } = useSession().belfry.queue(queue.name);
  const { id, group, timezone, startAt, endAt } = schedule;
  const sections = sectionsFor(queue, []);
  const inForm = (one: Schedule): string =>
    JSON.stringify(sections.map(({ fields }) => fields.map((field) => textOf(field, one))));

  async function submit(filled: Filled): Promise<string> {
    const { changed } = filled;
    if (changed.size === 0) return "Nothing was changed.";
    if (mayHaveRounded(schedule.payload))
      throw new FieldError(
        "payload",
        "has a number that this browser would round. Use a newer one, or the command line",
      );
    // A PUT would bring back a schedule that was deleted meanwhile, or undo a change.
    const fresh = await schedules.get(id, { group });
    if (inForm(fresh) !== inForm(schedule))
      throw new Error("Somebody has changed this schedule meanwhile. Close the form, and open it again.");
    // The form shows whole seconds, and another start would begin the schedule anew. So only another zone reads them again.
    const bounds = changed.has("timezone") && { startAt: filled.values.startAt, endAt: filled.values.endAt };
    await schedules.put(id, definitionOf({ ...filled.over(fresh), ...bounds }), { group });
    return "The schedule is saved.";
  }
  return (
    <Dialog
      title={`Edit ${schedule.id}`}
      confirm="Save"
      sections={sections}
      initial={{ ...schedule, startAt: inZone(startAt, timezone), endAt: inZone(endAt, timezone) }}
      live={preview}
      submit={submit}
    >
      <p class="muted">With another rule, time zone or start, it begins anew.</p>
    </Dialog>
  );
}
