import { addUpErrors, type Belfry, type ErrorCount } from "@belfry/client";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { here, type Query } from "../address.ts";
import { viewerZone } from "../clock.ts";
import { count, counted } from "../format.ts";
import type { Field } from "../forms/field.ts";
import { type Filter, useFilter } from "../forms/filter.tsx";
import { Loaded, useLoad } from "../parts/load.tsx";
import { Table } from "../parts/table.tsx";
import { useSession } from "../session.ts";
import { BulkActions, type Selection } from "./bulk.tsx";
import { NARROWING, SelectedTasks } from "./tasks.tsx";

const MOST_KINDS = 20;
const MORE_PAGES = 10;

const FIELDS: Field[] = [
  ...NARROWING,
  { name: "errorKind", label: "Kind of error", example: "HTTP 503" },
  { name: "from", label: "Died after", kind: "time" },
  { name: "to", label: "Died before", kind: "time" },
];
/** The API has longer names for the two times. */
const IN_ERRORS = FIELDS.map((field) => ({
  ...field,
  name: { from: "finishedFrom", to: "finishedTo" }[field.name] ?? field.name,
}));

async function countKinds(belfry: Belfry, queue: string, selection: Selection, pages: number) {
  const errors = belfry.queue(queue).tasks.errors({ ...selection, timezone: viewerZone() });
  let kinds: ErrorCount[] = [];
  let cursor: string | null | undefined;
  for (let read = 0; read < pages && cursor !== null; read++) {
    const page = await errors.page({ cursor });
    [kinds, cursor] = [addUpErrors([...kinds, ...page.items]), page.nextCursor];
  }
  return { kinds, pages, hasMore: cursor !== null };
}

function ByError({ queue, selection, filter }: { queue: string; selection: Selection; filter: Filter }): JSX.Element {
  const { may } = useSession();
  const [pages, setPages] = useState(1);
  const load = useLoad((belfry) => countKinds(belfry, queue, selection, pages), [pages], { once: pages > 1 });
  return (
    <section>
      <h2>By error</h2>
      <Loaded load={load} fields={IN_ERRORS}>
        {({ kinds, hasMore, pages: read }) => (
          <>
            <Table
              items={kinds.slice(0, MOST_KINDS)}
              keyOf={({ errorKind }) => errorKind}
              empty={hasMore ? "None so far." : "No dead task matches."}
              columns={{
                Error: ({ errorKind, error }) => (
                  <>
                    <a
                      href={here({ errorKind, cursor: undefined })}
                      onClick={(event) => [event.preventDefault(), filter.apply({ errorKind })]}
                    >
                      {errorKind}
                    </a>
                    {error !== errorKind && <div class="muted">Such as: {error}</div>}
                  </>
                ),
                "Tasks#": (kind) => `${count(kind.count)}${hasMore ? " or more" : ""}`,
                "Action#":
                  may("write") &&
                  (({ errorKind }) => (
                    <BulkActions {...{ queue, filter }} selection={{ ...selection, errorKind }} about={errorKind} />
                  )),
              }}
            />
            {kinds.length > MOST_KINDS && <p class="muted">And {counted(kinds.length - MOST_KINDS, "rarer kind")}.</p>}
            {hasMore && (
              <p class="muted">
                Only the first ones are counted, so a kind may be missing. An action reaches every task of its kind.{" "}
                <button type="button" onClick={() => setPages(read * MORE_PAGES)}>
                  {read < pages ? "Counting…" : "Count more"}
                </button>
              </p>
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}

export function Dead({ queue, query }: { queue: string; query: Query }): JSX.Element {
  const { group, tag, error, errorKind, from, to } = query;
  const filter = useFilter(FIELDS, query);
  const selection: Selection = { state: "dead", group, tag, error, errorKind, finishedFrom: from, finishedTo: to };
  return (
    <>
      <section>{filter.form}</section>
      <ByError {...{ queue, selection, filter }} />
      <SelectedTasks {...{ queue, selection, filter }} fields={IN_ERRORS} />
    </>
  );
}
