import type { QueueClient, Task } from "@belfry/client";
import { type Duration, durationMs } from "@belfry/shared/model";
import type { JSX } from "preact";
import { nowMs } from "../clock.ts";
import { Dialog } from "../forms/dialog.tsx";
import { type Field, FieldError, type Filled } from "../forms/field.ts";
import { Time } from "../parts/marks.tsx";
import { useSession } from "../session.ts";
import { Button } from "../stage.tsx";
import { TIME_FIELDS, warnOfPast, whenOf } from "./when.tsx";

const FINAL: Field = {
  name: "final",
  label: "If the same task is sent again",
  choices: [
    [undefined, "Schedule it again"],
    [true, "Keep it cancelled"],
  ],
};

/** So that an action reaches the task that was shown, and not one that has replaced it. */
const asShown = ({ group, version }: Task) => ({ group, ifMatch: version });

/** Overdue tasks start oldest first. So to go before them, a task needs an earlier time than theirs. */
async function runNow(client: QueueClient, task: Task): Promise<string> {
  const queue = await client.get();
  const moveTo = (when: object): Promise<Task> => client.tasks.move(task.id, { ...when, spread: false }, asShown(task));
  if (!queue.oldestOverdueAt) return moveTo({ delay: "0s" }).then(() => "It is due now.");
  const frontMs = Date.parse(queue.oldestOverdueAt) - 1;
  // Its time to expiry counts from its new time, and half of that is left to it.
  const expiresAfter = (task.expiresAfter ?? queue.expiresAfter) as Duration | undefined;
  const earliestMs = expiresAfter ? Math.round(nowMs() - durationMs(expiresAfter) / 2) : 0;
  if (earliestMs <= frontMs)
    return moveTo({ runAt: frontMs }).then(() => "It now comes before the queue's overdue tasks.");
  const { waitingOn, nextAttemptAt, runAt } = task;
  if (Date.parse(nextAttemptAt ?? runAt) > earliestMs || waitingOn === "backoff") await moveTo({ runAt: earliestMs });
  return "It is as far ahead as it can be without expiring. Some older tasks still come first.";
}

function RunOutOfTurn({ client, task }: { client: QueueClient; task: Task }): JSX.Element {
  return (
    <Dialog title="Run this task out of turn?" confirm="Run it first" isDangerous submit={() => runNow(client, task)}>
      <p>It will overtake the tasks of its group that wait before it.</p>
    </Dialog>
  );
}

function Move({ client, task }: { client: QueueClient; task: Task }): JSX.Element {
  async function submit({ values }: Filled): Promise<string> {
    if (!values.delay && !values.runAt) throw new FieldError("delay", "is needed, or else a time");
    await client.tasks.move(task.id, whenOf(values), asShown(task));
    return "The task is moved.";
  }
  return (
    <Dialog
      title="Move this task"
      confirm="Move"
      sections={[{ fields: TIME_FIELDS }]}
      live={warnOfPast}
      submit={submit}
    >
      <p>
        It is due at <Time at={task.nextAttemptAt ?? task.runAt} />.
      </p>
      {task.group && <p class="notice warn">A group's order is that of its tasks' times, so a move can change it.</p>}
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
  return (
    <>
      {(state === "scheduled" || state === "running") && !task.cancelRequested && (
        <Button key="cancel" opens={() => <Cancel {...{ client, task }} />}>
          Cancel…
        </Button>
      )}
      {state === "scheduled" && (
        <Button key="move" opens={async () => <Move client={client} task={await client.tasks.get(id, { group })} />}>
          Move…
        </Button>
      )}
      {state === "scheduled" && group && (
        <Button key="run" opens={() => <RunOutOfTurn {...{ client, task }} />}>
          Run now…
        </Button>
      )}
      {state === "scheduled" && !group && (
        <Button key="run" class="primary" does={() => runNow(client, task)}>
          Run now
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
