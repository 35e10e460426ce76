import type { CountedQueue } from "@belfry/client";
import { Fragment, type JSX } from "preact";
import { link, type Query, viewKey } from "../address.ts";
import { count, counted, relative, WAITING } from "../format.ts";
import { Dialog } from "../forms/dialog.tsx";
import { Groups } from "../groups/groups.tsx";
import { Loaded, useLoad } from "../parts/load.tsx";
import { Figure, Heading } from "../parts/marks.tsx";
import { NewSchedule } from "../schedules/schedule-form.tsx";
import { Schedules } from "../schedules/schedules.tsx";
import { useSession } from "../session.ts";
import { Button } from "../stage.tsx";
import { Dead } from "../tasks/dead.tsx";
import { NewTask } from "../tasks/new-task.tsx";
import { Tasks } from "../tasks/tasks.tsx";
import { Forecast } from "./forecast.tsx";
import { Settings } from "./settings.tsx";

function Holds({ queue }: { queue: CountedQueue }): JSX.Element | null {
  const { paused, waitingOn, counts, oldestOverdueAt, breakerOpenedAt, nextProbeAt } = queue;
  const oldest = oldestOverdueAt ? `, the oldest since ${relative(oldestOverdueAt)}` : "";
  const waiting = `${counted(counts.overdue, "task")} overdue${oldest}`;
  if (paused)
    return <p class="notice warn">The queue is paused, with {waiting}. No attempt starts until it is resumed.</p>;
  if (breakerOpenedAt && nextProbeAt)
    return (
      <p class="notice bad">
        The breaker opened {relative(breakerOpenedAt)}, with {waiting}. The next probe is due {relative(nextProbeAt)}.
      </p>
    );
  if (!waitingOn) return null;
  return (
    <p class="notice">
      {waiting}. What holds them: {WAITING[waitingOn]}.
    </p>
  );
}

function PauseQueue({ queue: { name, paused } }: { queue: CountedQueue }): JSX.Element {
  const client = useSession().belfry.queue(name);
  if (paused) return <Button does={() => client.resume().then(() => "The queue is resumed.")}>Resume queue</Button>;
  const dialog = (
    <Dialog
      title={`Pause all of ${name}?`}
      confirm="Pause the queue"
      submit={() => client.pause().then(() => "Paused.")}
    >
      <p>
        None of its tasks starts until you resume it. It still accepts tasks, and its schedules still create theirs.
      </p>
    </Dialog>
  );
  return <Button opens={() => dialog}>Pause queue…</Button>;
}

function Counts({ queue: { name, counts } }: { queue: CountedQueue }): JSX.Element {
  const inState = (state: string): string => link(["queues", name, "tasks"], { state });
  return (
    <div class="figures">
      <Figure label="scheduled" value={counts.scheduled} href={inState("scheduled")} />
      <Figure label="of those, overdue" value={counts.overdue} href={inState("scheduled")} />
      <Figure label="running" value={counts.running} href={inState("running")} />
      <Figure label="succeeded" value={counts.succeeded} href={inState("succeeded")} />
      <Figure label="dead" value={counts.dead} tone={counts.dead > 0 && "bad"} href={link(["queues", name, "dead"])} />
      <Figure label="expired" value={counts.expired} href={inState("expired")} />
    </div>
  );
}

export function Queue({ name, tab = "", query }: { name: string; tab?: string; query: Query }): JSX.Element {
  const { may } = useSession();
  const load = useLoad((belfry) => belfry.queue(name).get());
  const known = load.value;
  const tabs = {
    "": ["Summary"],
    tasks: ["Tasks"],
    dead: ["Dead letters", known?.counts.dead],
    schedules: ["Schedules", known?.schedules],
    groups: ["Groups"],
  } as const;
  return (
    <>
      <Heading title={name} trail={[["Queues", link(["queues"])]]}>
        {/* Beside a list of schedules or groups, it would be taken for theirs. */}
        {known && may("manage") && (tab === "" || known.paused) && <PauseQueue queue={known} />}
        {known && may("write") && (
          <Button
            class="primary"
            opens={() => (tab === "schedules" ? <NewSchedule queue={known} /> : <NewTask queue={known} />)}
          >
            {tab === "schedules" ? "New schedule" : "New task"}
          </Button>
        )}
      </Heading>
      <Loaded load={load}>
        {(queue) => (
          <>
            <nav class="tabs" aria-label="Queue">
              {Object.entries(tabs).map(([path, [label, total]]) => (
                <a
                  key={path}
                  href={link(["queues", name, path].filter(Boolean))}
                  aria-current={path === tab ? "page" : undefined}
                >
                  {label} {total ? <span class="badge">{count(total)}</span> : null}
                </a>
              ))}
            </nav>
            <Holds queue={queue} />
            <Fragment key={viewKey(tab, query)}>
              {tab === "" && <Counts queue={queue} />}
              {tab === "" && <Forecast queue={queue} period={query.period} />}
              {tab === "" && <Settings queue={queue} />}
              {tab === "tasks" && <Tasks queue={name} query={query} />}
              {tab === "dead" && <Dead queue={name} query={query} />}
              {tab === "schedules" && <Schedules queue={name} query={query} />}
              {tab === "groups" && <Groups queue={name} query={query} />}
            </Fragment>
          </>
        )}
      </Loaded>
    </>
  );
}
