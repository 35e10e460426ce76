import type { Task } from "@belfry/client";
import { limits } from "@belfry/shared/model";
import type { JSX } from "preact";
import { taskLink } from "../address.ts";
import { Heading, QueueName } from "../parts/marks.tsx";
import { PagedTable, usePage } from "../parts/pages.tsx";
import type { Columns } from "../parts/table.tsx";
import { taskColumns } from "./columns.tsx";

const columns = (tasks: Task[]): Columns<Task> => ({
  ...taskColumns(tasks),
  Queue: ({ queue }) => <QueueName name={queue} />,
});

function Found({ by, text }: { by: "id" | "tag"; text: string }): JSX.Element {
  const page = usePage((belfry) => belfry.findTasks({ [by]: text }), `${by}Cursor`);
  return (
    <section>
      <h2>With that {by}</h2>
      <PagedTable {...{ page, columns }} keyOf={taskLink} empty="None." />
    </section>
  );
}

export function Search({ text }: { text: string }): JSX.Element {
  return (
    <>
      <Heading title={`Tasks with the id or tag “${text}”`} />
      <Found by="id" text={text} />
      {/* An occurrence's id can be longer than any tag. */}
      {new Blob([text]).size <= limits.tagBytes && <Found by="tag" text={text} />}
      <p class="muted">
        An id or tag must match whole. A finished task is kept only for its queue's retention. Schedules are found on
        their queue's page.
      </p>
    </>
  );
}
