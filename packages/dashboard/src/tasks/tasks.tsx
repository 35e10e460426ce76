import type { State } from "@belfry/client";
import { STATES } from "@belfry/shared/model";
import type { JSX } from "preact";
import { type Query, taskLink } from "../address.ts";
import { viewerZone } from "../clock.ts";
import type { Field } from "../forms/field.ts";
import { type Filter, UNSETTLED, useFilter } from "../forms/filter.tsx";
import { PagedTable, usePage } from "../parts/pages.tsx";
import { BulkActions, type Selection } from "./bulk.tsx";
import { taskColumns } from "./columns.tsx";
import { TagProgress } from "./tag-progress.tsx";

export const NARROWING: Field[] = [
  { name: "group", label: "Group" },
  { name: "tag", label: "Tag" },
  { name: "error", label: "Error contains" },
];

const FIELDS: Field[] = [
  { name: "state", label: "State", choices: [...STATES, "any"].map((state) => [state, state]) },
  ...NARROWING,
  { name: "scheduleId", label: "Schedule" },
  { name: "finishedFrom", label: "Ended after", kind: "time" },
];

interface Props {
  queue: string;
  selection: Selection;
  filter: Filter;
  fields: Field[];
}

/** The tasks that a filter selects, with the actions on all of them. */
export function SelectedTasks({ queue, selection, filter, fields }: Props): JSX.Element {
  const page = usePage((belfry) => belfry.queue(queue).tasks.list({ ...selection, timezone: viewerZone() }));
  const mayHaveAny = !page.error && Boolean(page.value?.items.length || page.value?.nextCursor);
  return (
    <section>
      <div class="heading">
        <h2>Tasks that match</h2>
        {mayHaveAny && <BulkActions {...{ queue, selection, filter }} />}
      </div>
      {mayHaveAny && !filter.isSettled && <p class="notice warn">{UNSETTLED}</p>}
      <PagedTable {...{ page, fields }} columns={taskColumns} keyOf={taskLink} empty="No task matches." />
    </section>
  );
}

export function Tasks({ queue, query }: { queue: string; query: Query }): JSX.Element {
  const { state = "scheduled", group, tag, error, scheduleId, finishedFrom } = query;
  const filter = useFilter(FIELDS, { ...query, state });
  const selection = {
    state: state === "any" ? undefined : (state as State),
    group,
    tag,
    error,
    scheduleId,
    finishedFrom,
  };
  return (
    <>
      <section>{filter.form}</section>
      {tag && <TagProgress {...{ queue, tag }} />}
      <SelectedTasks {...{ queue, selection, filter }} fields={FIELDS} />
    </>
  );
}
