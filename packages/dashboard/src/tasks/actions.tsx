import type { QueueClient, Task } from "@belfry/client";
import type { JSX } from "preact";
import { Dialog } from "../forms/dialog.tsx";
import { type Field, FieldError, type Filled } from "../forms/field.ts";
import { Time } from "../parts/marks.tsx";
import { useSession } from "../session.ts";
import { Button } from "../stage.tsx";
import { asShown, RunNow } from "./run-now.tsx";
import { TIME_FIELDS, warnOfPast, whenOf } from "./when.tsx";

const FINAL: Field = {
  name: "final",
  label: "If the same task is sent again",
  choices: [
    [undefined, "Schedule it again"],
    [true, "Keep it cancelled"],
  ],
};

const PRIORITY: Field = {
  name: "priority",
  label: "And with the priority",
  kind: "number",
  example: "As it is, if empty",
};

function Move({ client, task }: { client: QueueClient; task: Task }): JSX.Element {
  async function submit({ values }: Filled): Promise<string> {
    if (!(values.delay ?? values.runAt ?? values.priority))
      throw new FieldError("delay", "is needed, or else a time or a priority");
    await client.tasks.move(task.id, { ...values, ...whenOf(values) }, asShown(task));
    return "The task is moved.";
  }
  return (
    <Dialog
      title="Move this task"
      confirm="Move"
      sections={[{ fields: [...TIME_FIELDS, PRIORITY] }]}
      live={warnOfPast}
      submit={submit}
    >
      <p>
        It is due at <Time at={task.nextAttemptAt ?? task.runAt} />.
      </p>
      {task.group && (
        <p class="notice warn">
          {task.holdsGroup
            ? "It has started, and stays first. So its whole group will wait until its new time."
            : "A group's order is that of its tasks' times, so a move can change it."}
        </p>
      )}
    </Dialog>
  );
}

function Cancel({ client, task }: { client: QueueClient; task: Task }): JSX.Element {
  async function submit({ values }: Filled): Promise<string> {
    const { state } = await client.tasks.cancel(task.id, { ...asShown(task), ...values, force: true });
    return state === "cancelled" ? "The task is cancelled." : "The task is cancelled when its attempt ends.";
  }
  return (
    <Dialog
      title="Cancel this task?"
      confirm="Cancel the task"
      isDangerous
      sections={[{ fields: [FINAL] }]}
      submit={submit}
    >
      <p>No further attempt starts. One that is in progress may still succeed.</p>
    </Dialog>
  );
}

export function TaskActions({ task }: { task: Task }): JSX.Element {
  const { id, group, state } = task;
  const client = useSession().belfry.queue(task.queue);
  const isWaiting = state === "scheduled" && !task.interrupted;
  const replaying = (
    <Dialog
      title="Deliver it again?"
      confirm="Replay"
      submit={() => client.tasks.replay(id, asShown(task)).then(() => "It is scheduled again.")}
    >
      <p>It keeps its webhook id, so a receiver that still has that may drop it.</p>
    </Dialog>
  );
  return (
    <>
      {(state === "scheduled" || state === "running") && !task.cancelRequested && (
        <Button key="cancel" opens={() => <Cancel {...{ client, task }} />}>
          Cancel…
        </Button>
      )}
      {isWaiting && (
        <Button key="move" opens={async () => <Move client={client} task={await client.tasks.get(id, { group })} />}>
          Move…
        </Button>
      )}
      {isWaiting && task.waitingOn !== "tasks" && <RunNow key="run" {...{ client, task }} />}
      {state === "succeeded" && !task.payloadOmitted && (
        <Button key="replay" opens={() => replaying}>
          Replay…
        </Button>
      )}
      {(state === "dead" || state === "expired") && (
        <Button
          key="redrive"
          class="primary"
          does={() => client.tasks.redrive(id, asShown(task)).then(() => "It is scheduled again.")}
        >
          Redrive
        </Button>
      )}
    </>
  );
}
