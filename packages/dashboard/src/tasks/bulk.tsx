import type { BulkResult, Filter as Conditions, State } from "@belfry/client";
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
  finishedFrom?: string;
  finishedTo?: string;
};

const SPREAD: Section[] = [
  { fields: [{ name: "spread", label: "Spread their starts over", example: "10m, or all at once if empty" }] },
];

const ACTIONS = {
  Redrive: { method: "redriveMany", effect: "They are delivered again, with fresh attempts.", done: "scheduled again" },
  Replay: {
    method: "replayMany",
    effect: "They are delivered again, under their old webhook ids.",
    done: "scheduled again",
  },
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
  succeeded: ["Purge", "Replay"],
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

/** What an action has left as it was. */
function leftOver({ running = 0, gone = 0 }: BulkResult & { running?: number; gone?: number }): string {
  if (running > 0)
    return ` It left ${counted(running, "running task")}, which may still be retried. Cancel those on their own pages.`;
  return gone > 0 ? ` It left ${counted(gone, "task")} whose payload was dropped.` : "";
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
    const confirmed = { ...selection, state: selection.state as State, finishedTo, timezone: viewerZone() };
    const act = (more: object, signal?: AbortSignal) =>
      connect({ apiKey, signal })
        .queue(name)
        // With no state, a cancel also counts the running tasks that it leaves.
        .tasks[ACTIONS[action].method]({
          ...confirmed,
          ...more,
          ...((action === "Cancel" && { state: undefined, all: true }) as object),
        });
    const found = await act({ dryRun: true });
    // A dry run is bounded. Past its bound, only the queue's own count says how many it can be.
    const isWhole = conditionsOf(selection).length === 0;
    const mostCount = counts[confirmed.state];
    const isUnsure = found.hasMore && !isWhole;
    const amount = `${isUnsure ? "at least " : ""}${counted(found.hasMore && isWhole ? mostCount : found.count, "task")}`;
    const repeats = action === "Redrive" || action === "Replay";
    const needsName = action === "Cancel" && isWhole;

    async function submit(filled: Filled, closed: AbortSignal): Promise<string> {
      if (needsName) ensureNamed(filled, name);
      const result = await act({ spread: filled.values.spread }, closed);
      return `${counted(result.count, "task")} ${ACTIONS[action].done}.${leftOver(result)}`;
    }
    return (
      <Dialog
        title={`${action} ${amount}?`}
        confirm={`${action} ${amount}`}
        isDangerous={!repeats}
        sections={repeats ? SPREAD : needsName ? TYPE_THE_NAME : []}
        submit={submit}
      >
        <p>
          The {selection.state} tasks of {[name, ...conditionsOf(confirmed)].join(", ")}.
        </p>
        {isUnsure && (
          <p class="notice warn">Belfry has stopped counting there. It may be as many as {count(mostCount)}.</p>
        )}
        <p>{ACTIONS[action].effect}</p>
        <p class="muted">Many take a while. Closing this stops the work.</p>
      </Dialog>
    );
  }

  if (!may("write") || !selection.state) return null;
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
