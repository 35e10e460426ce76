import type { JSX } from "preact";
import type { Query } from "../address.ts";
import { viewerZone } from "../clock.ts";
import type { Field } from "../forms/field.ts";
import { useFilter } from "../forms/filter.tsx";
import { Heading, QueueName, Time } from "../parts/marks.tsx";
import { PagedTable, usePage } from "../parts/pages.tsx";
import { describeAction, describeDetail } from "./audit-words.ts";

const FIELDS: Field[] = [
  { name: "queue", label: "Queue" },
  { name: "key", label: "Key's name" },
  { name: "from", label: "After", kind: "time" },
  { name: "to", label: "Before", kind: "time" },
];

export function Audit({ query }: { query: Query }): JSX.Element {
  const { queue, key, from, to } = query;
  const { form } = useFilter(FIELDS, query);
  const page = usePage((belfry) => belfry.audit({ queue, key, from, to, timezone: viewerZone() }));
  return (
    <>
      <Heading title="Audit trail" />
      <section>
        {form}
        <PagedTable
          page={page}
          fields={FIELDS}
          empty="No change matches."
          columns={{
            When: ({ at }) => <Time at={at} />,
            Who: (entry) => entry.key ?? <span class="muted">no key</span>,
            Action: describeAction,
            Queue: (entry) => entry.queue && <QueueName name={entry.queue} />,
            Detail: (entry) => describeDetail(entry).map((line) => <div key={line}>{line}</div>),
          }}
        />
      </section>
    </>
  );
}
