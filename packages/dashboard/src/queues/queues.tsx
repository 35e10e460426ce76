import type { JSX } from "preact";
import type { Query } from "../address.ts";
import { useFilter } from "../forms/filter.tsx";
import { Badge, Heading, QueueName } from "../parts/marks.tsx";
import { PagedTable, usePage } from "../parts/pages.tsx";
import { useSession } from "../session.ts";
import { Button } from "../stage.tsx";
import { FirstTask } from "../tasks/first-task.tsx";
import { describeDelivery, describeLimits } from "./describe.ts";
import { NewQueue } from "./settings-form.tsx";

export function Queues({ query }: { query: Query }): JSX.Element {
  const { may } = useSession();
  const { form } = useFilter([{ name: "prefix", label: "Name begins with" }], query);
  const page = usePage((belfry) => belfry.listQueues({ prefix: query.prefix }));
  const isEmpty = page.value?.items.length === 0 && !page.value.nextCursor && !query.prefix && !query.cursor;
  return (
    <>
      <Heading title="Queues">
        {may("manage") && (
          <Button class="primary" opens={() => <NewQueue />}>
            New queue
          </Button>
        )}
      </Heading>
      {isEmpty && <FirstTask />}
      <section hidden={isEmpty}>
        {form}
        <PagedTable
          page={page}
          keyOf={({ name }) => name}
          empty="No queue's name begins with that."
          columns={{
            Queue: ({ name, paused }) => (
              <>
                <QueueName name={name} /> {paused && <Badge is="paused" />}
              </>
            ),
            Target: describeDelivery,
            Limits: describeLimits,
          }}
        />
      </section>
    </>
  );
}
