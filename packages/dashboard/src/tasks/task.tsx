import type { After, Attempt, Task as Stored } from "@belfry/client";
import type { JSX } from "preact";
import { groupLink, type Name, scheduleLink, taskLink } from "../address.ts";
import { duration } from "../format.ts";
import { Json, Payload, useDelivery } from "../parts/content.tsx";
import { Loaded, useLoad } from "../parts/load.tsx";
import { Facts, Heading, Tags, TaskState, Time, trailTo } from "../parts/marks.tsx";
import { type Columns, Table } from "../parts/table.tsx";
import { useSession } from "../session.ts";
import { TaskActions } from "./actions.tsx";
import { storyOf } from "./story.ts";
import { TagProgress } from "./tag-progress.tsx";

const CHANGES = { cancel: "Cancelled", move: "Moved", replace: "Replaced", redrive: "Redriven", replay: "Replayed" };

const ATTEMPTS: Columns<Attempt> = {
  Started: ({ startedAt }) => <Time at={startedAt} />,
  Outcome: ({ error, status }) => (
    <span class={error ? "bad" : "good"}>{error ?? (status ? `HTTP ${status}` : "Succeeded")}</span>
  ),
  "The target's answer": ({ response }) => response && <code>{response}</code>,
  "Took#": ({ durationMs }) => duration(durationMs),
};

function describeAfter({ ids, tag, queue, delay, always }: After): string {
  const members = tag ? `The tasks with the tag “${tag}”` : ids?.join(", ");
  return [members, queue && `in ${queue}`, delay && `and then ${delay}`, always && "even if some fail"]
    .filter(Boolean)
    .join(", ");
}

function Details({ task }: { task: Stored }): JSX.Element {
  const [tone, text] = storyOf(task);
  const { queue, group, scheduleId, changedBy, after, waitingFor, history = [] } = task;
  const delivery = useDelivery(task);
  return (
    <>
      <p class={`notice ${tone}`}>{text}</p>
      <section>
        <h2>Task</h2>
        <Facts
          of={{
            State: TaskState(task),
            "Run at": <Time at={task.runAt} />,
            "Next attempt": task.nextAttemptAt && <Time at={task.nextAttemptAt} />,
            Created: <Time at={task.createdAt} />,
            Finished: task.finishedAt && <Time at={task.finishedAt} />,
            "Last change": changedBy && (
              <>
                {CHANGES[changedBy.action]}
                {changedBy.key && ` by ${changedBy.key}`}, <Time at={changedBy.at} />
              </>
            ),
            "Its id": task.final && "Is closed: sending the task again creates nothing.",
            After: after && describeAfter(after),
            [task.endReason ? "Failed with" : "Waits for"]: waitingFor && (
              <a href={taskLink(waitingFor)}>{waitingFor.id}</a>
            ),
            ...delivery,
            Group: group && <a href={groupLink(queue, group)}>{group}</a>,
            Schedule: scheduleId && <a href={scheduleLink({ queue, group, id: scheduleId })}>{scheduleId}</a>,
            Tags: task.tags && <Tags tags={task.tags} />,
            "Webhook id": <code>{task.webhookId}</code>,
          }}
        />
      </section>
      {after?.tag && task.waitingOn === "tasks" && <TagProgress queue={after.queue ?? queue} tag={after.tag} />}
      <Json title="Progress" of={task.progress} />
      <section>
        <h2>
          Attempts{" "}
          {task.attempts > history.length && history.length === 10 && (
            <span class="muted">the last 10 of {task.attempts}</span>
          )}
        </h2>
        <Table items={history.toReversed()} columns={ATTEMPTS} empty="None has ended yet." />
      </section>
      <Json title="Result" of={task.result ?? task.response} />
      <Payload of={task} />
    </>
  );
}

export function Task({ queue, id, group }: Name): JSX.Element {
  const { may } = useSession();
  const load = useLoad((belfry) => belfry.queue(queue).tasks.get(id, { group }), [], { everyMs: 2000 });
  return (
    <>
      <Heading title={id} trail={trailTo(queue, "tasks", "Tasks")}>
        {load.value && may("write") && <TaskActions task={load.value} />}
      </Heading>
      <Loaded load={load}>{(task) => <Details task={task} />}</Loaded>
    </>
  );
}
