import type { Belfry, Schedule as Stored } from "@belfry/client";
import { remainderOf } from "@belfry/shared/model";
import type { JSX } from "preact";
import { groupLink, link, type Name, taskLink } from "../address.ts";
import { choicesOf } from "../forms/field.ts";
import { Payload, useDelivery } from "../parts/content.tsx";
import { Loaded, useLoad } from "../parts/load.tsx";
import { Facts, Heading, Tags, Time, trailTo } from "../parts/marks.tsx";
import { Table } from "../parts/table.tsx";
import { useSession } from "../session.ts";
import { taskColumns } from "../tasks/columns.tsx";
import { ScheduleActions } from "./actions.tsx";
import { NEXT_RUNS, Runs, Warnings } from "./preview.tsx";
import { POLICIES } from "./schedule-form.tsx";
import { Idle, Rule } from "./schedules.tsx";

async function readWithNextRuns(belfry: Belfry, { queue, id, group }: Name) {
  const schedule = await belfry.queue(queue).schedules.get(id, { group });
  if (!schedule.nextRunAt) return { schedule, next: [] };
  const { maxRuns = NEXT_RUNS, ...rule } = remainderOf(schedule);
  const after = Date.parse(schedule.nextRunAt) - 1;
  return { schedule, next: await belfry.previewSchedule({ ...rule, after, count: Math.min(NEXT_RUNS, maxRuns) }) };
}

function PastRuns({ queue, id, group }: Name): JSX.Element {
  const load = useLoad((belfry) => belfry.queue(queue).schedules.runs(id, { group }));
  return (
    <section>
      <div class="heading">
        <h2>Past runs</h2>
        <a href={link(["queues", queue, "tasks"], { state: "any", scheduleId: id, group })}>Search all of them</a>
      </div>
      <Loaded load={load}>
        {(runs) => (
          <Table
            items={runs}
            columns={taskColumns(runs)}
            keyOf={taskLink}
            empty="None is stored. A run is kept for its queue's retention."
          />
        )}
      </Loaded>
    </section>
  );
}

function Details({ schedule }: { schedule: Stored }): JSX.Element {
  const { queue, group } = schedule;
  return (
    <section>
      <h2>Schedule</h2>
      <Facts
        of={{
          Rule: Rule(schedule),
          Group: group && <a href={groupLink(queue, group)}>{group}</a>,
          "Time zone": schedule.timezone,
          Ends: schedule.endAt && <Time at={schedule.endAt} />,
          Runs: schedule.maxRuns ? `${schedule.runs} of ${schedule.maxRuns}` : schedule.runs,
          ...choicesOf(POLICIES, schedule),
          ...useDelivery(schedule),
          Tags: schedule.tags && <Tags tags={schedule.tags} />,
        }}
      />
    </section>
  );
}

export function Schedule(name: Name): JSX.Element {
  const { queue, id } = name;
  const { may } = useSession();
  const load = useLoad((belfry) => readWithNextRuns(belfry, name));
  return (
    <>
      <Heading title={id} trail={trailTo(queue, "schedules", "Schedules")}>
        {load.value && may("write") && <ScheduleActions schedule={load.value.schedule} />}
      </Heading>
      <Loaded load={load}>
        {({ schedule, next }) => (
          <>
            <Warnings of={schedule.warnings} />
            <div class="columns">
              <Details schedule={schedule} />
              <section>
                <h2>Next runs</h2>
                <Runs times={next} zone={schedule.timezone} empty={Idle(schedule)} />
              </section>
            </div>
            <PastRuns {...name} />
            <Payload of={schedule} />
          </>
        )}
      </Loaded>
    </>
  );
}
