import type { Schedule } from "@belfry/client";
import { hasEnded, remainderOf } from "@belfry/shared/model";
import type { JSX } from "preact";
import { go, link, type Name, scheduleLink, taskLink } from "../address.ts";
import { moment, relative } from "../format.ts";
import { Field, useAction, valuesOf } from "../parts/act.tsx";
import { Loaded, useList, useLoad } from "../parts/load.tsx";
import { Badge, describeTarget, Facts, Heading, Time } from "../parts/marks.tsx";
import { Table } from "../parts/table.tsx";
import { useSession } from "../session.ts";
import { InheritedTarget, Payload } from "./task.tsx";

const NEXT_RUNS = 5;

const Rule = ({ cron, rrule, every }: Schedule): JSX.Element => <code>{cron ?? rrule ?? `every ${every}`}</code>;
const Idle = (schedule: Schedule): JSX.Element => <Badge is={hasEnded(schedule, Date.now()) ? "ended" : "paused"} />;
const LastRun = ({ queue, group, lastTaskId, lastRunAt }: Schedule): JSX.Element | null =>
  lastTaskId && lastRunAt ? <a href={taskLink({ queue, group, id: lastTaskId })}>{relative(lastRunAt)}</a> : null;

export function Schedules({ name, query: { tag } }: { name: string; query: Record<string, string> }): JSX.Element {
  const load = useList((belfry) => belfry.queue(name).schedules.list({ tag }));
  const find = ({ id, ...filter }: Record<string, string | undefined>): void =>
    go(id ? link(["queues", name, "schedules", id]) : link(["queues", name, "schedules"], filter));
  return (
    <section>
      <form class="row filter" onSubmit={(event) => find(valuesOf(event))}>
        <Field label="Id" name="id" />
        <Field label="Or tag" name="tag" defaultValue={tag} />
        <button type="submit">Find</button>
      </form>
      <Loaded load={load}>
        {(list) => (
          <Table
            {...list}
            empty={tag ? "No schedule has that tag." : "This queue has no schedules."}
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
              "Last run": LastRun,
            }}
          />
        )}
      </Loaded>
    </section>
  );
}

export function OneSchedule({ queue, id, group }: Name): JSX.Element {
  const { belfry, may } = useSession();
  const { schedules } = belfry.queue(queue);
  const load = useLoad(async () => {
    const schedule = await schedules.get(id, { group });
    if (!schedule.nextRunAt) return { schedule, next: [] };
    const { maxRuns = NEXT_RUNS, ...rule } = remainderOf(schedule);
    const after = Date.parse(schedule.nextRunAt) - 1;
    return { schedule, next: await belfry.previewSchedule({ ...rule, after, count: Math.min(NEXT_RUNS, maxRuns) }) };
  });
  const { run, isBusy, outcome } = useAction(load.reload);
  const known = load.value?.schedule;
  return (
    <>
      <Heading
        title={id}
        trail={[
          ["Queues", link(["queues"])],
          [queue, link(["queues", queue])],
          ["Schedules", link(["queues", queue, "schedules"])],
        ]}
      >
        {known && may("write") && (
          <>
            <button
              type="button"
              disabled={isBusy}
              onClick={() => run(() => schedules[known.paused ? "resume" : "pause"](id, { group }))}
            >
              {known.paused ? "Resume" : "Pause"}
            </button>
            <button
              type="button"
              class="primary"
              disabled={isBusy}
              onClick={() => run(async () => go(taskLink(await schedules.trigger(id, { group }))))}
            >
              Run now
            </button>
          </>
        )}
      </Heading>
      {outcome}
      <Loaded load={load}>
        {({ schedule, next }) => (
          <>
            <div class="columns">
              <section>
                <h2>Schedule</h2>
                <Facts
                  of={{
                    Rule: Rule(schedule),
                    Group: group,
                    "Time zone": schedule.timezone,
                    Ends: schedule.endAt && <Time at={schedule.endAt} />,
                    Runs: schedule.maxRuns ? `${schedule.runs} of ${schedule.maxRuns}` : schedule.runs,
                    "Last run": LastRun(schedule),
                    Overlap: schedule.overlap,
                    Misfire: schedule.misfire,
                    Target: describeTarget(schedule.target) ?? <InheritedTarget queue={queue} />,
                    Tags: schedule.tags?.join(", "),
                  }}
                />
              </section>
              <Payload of={schedule} />
            </div>
            <section>
              <h2>Next runs</h2>
              <Table
                items={next}
                empty={Idle(schedule)}
                columns={{
                  [`In ${schedule.timezone}`]: (at) => moment(at, schedule.timezone),
                  "In your zone": (at) => <Time at={at} />,
                }}
              />
            </section>
          </>
        )}
      </Loaded>
    </>
  );
}
