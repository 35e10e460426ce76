import type { Schedule } from "@belfry/client";
import { hasEnded } from "@belfry/shared/model";
import type { JSX } from "preact";
import { type Query, scheduleLink, taskLink } from "../address.ts";
import { nowMs } from "../clock.ts";
import { moment, relative } from "../format.ts";
import type { Field } from "../forms/field.ts";
import { useFilter } from "../forms/filter.tsx";
import { Badge, Time } from "../parts/marks.tsx";
import { type Paged, PagedTable, usePage } from "../parts/pages.tsx";
import { useSession } from "../session.ts";
import { Button } from "../stage.tsx";

const FIELDS: Field[] = [
  { name: "id", label: "Whole id" },
  { name: "group", label: "Group" },
  { name: "tag", label: "Tag" },
];

export const Rule = ({ cron, rrule, every, description }: Schedule): JSX.Element => (
  <>
    {description}
    <div class="muted">
      <code>{cron ?? rrule ?? every}</code>
    </div>
  </>
);

export const Idle = (schedule: Schedule): JSX.Element => (
  <Badge is={hasEnded(schedule, nowMs()) ? "ended" : "paused"} />
);

export function PauseSchedule({ queue, id, group, paused }: Schedule): JSX.Element {
  const { schedules } = useSession().belfry.queue(queue);
  const does = (): Promise<string> =>
    schedules[paused ? "resume" : "pause"](id, { group }).then(
      () => `The schedule ${id} is ${paused ? "resumed" : "paused"}.`,
    );
  return (
    <Button about={id} does={does}>
      {paused ? "Resume" : "Pause"}
    </Button>
  );
}

export function Schedules({ queue, query }: { queue: string; query: Query }): JSX.Element {
  const { id, group, tag } = query;
  const { may } = useSession();
  const { form } = useFilter(FIELDS, query);
  const page: Paged<Schedule> = usePage((belfry) => {
    const { schedules } = belfry.queue(queue);
    if (!id) return schedules.list({ group, tag });
    return { page: async () => ({ items: [await schedules.get(id, { group })], nextCursor: null }) };
  });
  return (
    <section>
      {form}
      <PagedTable
        page={page}
        fields={FIELDS}
        keyOf={scheduleLink}
        empty={group || tag ? "No schedule matches." : "This queue has no schedules."}
        columns={{
          Schedule: (one) => (
            <a class="id" href={scheduleLink(one)}>
              {one.id}
              {one.group && <span class="muted"> in {one.group}</span>}
            </a>
          ),
          Rule,
          "Next, in its zone": (one) =>
            one.nextRunAt ? (
              <>
                {moment(one.nextRunAt, one.timezone)} <span class="muted">{one.timezone}</span>
              </>
            ) : (
              Idle(one)
            ),
          "Next, in yours": ({ nextRunAt }) => nextRunAt && <Time at={nextRunAt} />,
          "Last run": ({ lastTaskId, lastRunAt, ...one }) =>
            lastTaskId && lastRunAt && <a href={taskLink({ ...one, id: lastTaskId })}>{relative(lastRunAt)}</a>,
          "Action#": may("write") && ((one) => <PauseSchedule {...one} />),
        }}
      />
    </section>
  );
}
