import type { Filter as Conditions, State } from "@belfry/client";
import type { JSX } from "preact";
import { viewerZone } from "../clock.ts";
import { count, counted, moment } from "../format.ts";
import { Dialog } from "../forms/dialog.tsx";
import type { Filled, Section } from "../forms/field.ts";
import type { Filter } from "../forms/filter.tsx";
import { ensureNamed, TYPE_THE_NAME } from "../forms/type-the-name.ts";
import { connect, useSession } from "../session.ts";
import { Button } from "../stage.tsx";

/** Its times are as the viewer typed them. */
export type Selection = Omit<Conditions, "finishedFrom" | "finishedTo"> & {
  state: State;
  finishedFrom?: string;
  finishedTo?: string;
};

const SPREAD: Section[] = [
  { fields: [{ name: "spread", label: "Spread their starts over", example: "10m, or all at once if empty" }] },
];

const ACTIONS = {
  Redrive: { method: "redriveMany", effect: "They are delivered again, with fresh attempts.", done: "scheduled again" },
  Purge: { method: "purge", effect: "They are erased, and cannot be brought back.", done: "erased" },
  Cancel: {
    method: "cancelMany",
    effect: "They never run, nor do any that come to match meanwhile. This cannot be undone.",
    done: "cancelled",
  },
} as const;
type Action = keyof typeof ACTIONS;

const BY_STATE: Record<State, Action[]> = {
  scheduled: ["Cancel"],
  running: [],
  succeeded: ["Purge"],
  cancelled: ["Purge"],
  dead: ["Purge", "Redrive"],
  expired: ["Purge", "Redrive"],
};

function conditionsOf({ tag, group, scheduleId, error, errorKind, finishedFrom, finishedTo }: Selection): string[] {
  return [
    tag && `with the tag “${tag}”`,
    group && `in the group “${group}”`,
    scheduleId && `of the schedule “${scheduleId}”`,
    error && `whose error has “${error}”`,
    errorKind && `with the error “${errorKind}”`,
    finishedFrom && `that ended after ${moment(finishedFrom)}`,
    finishedTo && `that ended before ${moment(finishedTo)}`,
  ].flatMap((words) => words || []);
}

interface Props {
  queue: string;
  selection: Selection;
  filter: Filter;
  about?: string;
}

/** Each action first counts what it would reach, and asks. */
export function BulkActions({ queue: name, selection, filter, about }: Props): JSX.Element | null {
  const { belfry, apiKey, may } = useSession();
  const queue = belfry.queue(name);

  async function ask(action: Action): Promise<JSX.Element> {
    filter.ensureSettled();
    const [{ now }, { counts }] = await Promise.all([belfry.clock(), queue.get()]);
    // What ends after the count is not part of what was confirmed.
    const given = selection.finishedTo;
    const finishedTo = action === "Cancel" ? undefined : given && Date.parse(given) < Date.parse(now) ? given : now;
    const confirmed = { ...selection, finishedTo, timezone: viewerZone() };
    const act = (more: object, signal?: AbortSignal) =>
      connect({ apiKey, signal })
        .queue(name)
        .tasks[ACTIONS[action].method]({ ...confirmed, ...more });
    const found = await act({ dryRun: true });
    // A dry run is bounded. Past its bound, only the queue's own count says how many it can be.
    const isWhole = conditionsOf(selection).length === 0;
    const amount = found.hasMore
      ? `${isWhole ? "" : `${count(found.count)} to `}${counted(counts[selection.state], "task")}`
      : counted(found.count, "task");
    const needsName = action === "Cancel" && isWhole;

    async function submit(filled: Filled, closed: AbortSignal): Promise<string> {
      if (needsName) ensureNamed(filled, name);
      return `${counted((await act({ spread: filled.values.spread }, closed)).count, "task")} ${ACTIONS[action].done}.`;
    }
    return (
      <Dialog
        title={`${action} ${amount}?`}
        confirm={`${action} ${amount}`}
        isDangerous={action !== "Redrive"}
        sections={action === "Redrive" ? SPREAD : needsName ? TYPE_THE_NAME : []}
        submit={submit}
      >
        <p>
          The {selection.state} tasks of {[name, ...conditionsOf(confirmed)].join(", ")}.
        </p>
        <p>{ACTIONS[action].effect}</p>
        <p class="muted">Many take a while. Closing this stops the work.</p>
      </Dialog>
    );
  }

  if (!may("write")) return null;
  return (
    <div class="actions">
      {BY_STATE[selection.state].map((action) => (
        <Button key={action} about={about} isBlocked={!filter.isSettled} opens={() => ask(action)}>
          {action}…
        </Button>
      ))}
    </div>
  );
}
