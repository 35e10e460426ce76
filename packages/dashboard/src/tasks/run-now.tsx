import type { QueueClient, Task } from "@belfry/client";
import { type Duration, durationMs } from "@belfry/shared/model";
import type { JSX } from "preact";
import { nowMs } from "../clock.ts";
import { Dialog } from "../forms/dialog.tsx";
import { Button, useStage } from "../stage.tsx";

interface Props {
  client: QueueClient;
  task: Task;
}

/** So that an action reaches the task that was shown, and not one that has replaced it. */
export const asShown = ({ group, version }: Task) => ({ group, ifMatch: version });

const startMsOf = ({ nextAttemptAt, runAt }: Task): number => Date.parse(nextAttemptAt ?? runAt);

/** One that is due already keeps its place. */
async function makeDue({ client, task }: Props): Promise<string> {
  const when = startMsOf(task) > nowMs() ? { delay: "0s", spread: false } : undefined;
  const { waitingOn } = await client.tasks.move(task.id, { ...when, priority: 1 }, asShown(task));
  return waitingOn === "hours"
    ? "It has priority 1, but its hours are closed. It starts when they open."
    : "It is due now, with priority 1.";
}

/** A group's line goes by time. So to pass the others, a task needs an earlier time than theirs. */
function OutOfTurn({ client, task, ahead }: Props & { ahead: Task[] }): JSX.Element {
  const holder = ahead.find(({ holdsGroup }) => holdsGroup);
  async function submit(): Promise<string> {
    const runAt = Math.floor(
      Math.min(nowMs(), ...ahead.filter((one) => one !== holder).map(({ runAt }) => Date.parse(runAt) - 1)),
    );
    const expiresAfter = (task.expiresAfter ?? (await client.get()).expiresAfter) as Duration | undefined;
    if (expiresAfter && nowMs() - runAt > durationMs(expiresAfter) / 2)
      throw new Error(
        "It would need so early a time that it could expire. Cancel or move the tasks before it instead.",
      );
    await client.tasks.move(task.id, { runAt, spread: false, priority: 1 }, asShown(task));
    return holder ? `It comes next after ${holder.id}.` : "It is first in its group's line.";
  }
  return (
    <Dialog
      title="Run this task out of turn?"
      confirm={holder ? "Put it next" : "Run it first"}
      isDangerous
      submit={submit}
    >
      <p>It will overtake the tasks of its group that wait before it.</p>
      {holder && (
        <p class="notice warn">
          But {holder.id} has started, and stays first until it ends. To free the group, run or cancel that one.
        </p>
      )}
    </Dialog>
  );
}

export function RunNow(props: Props): JSX.Element {
  const [{ open }, { client, task }] = [useStage(), props];
  async function run(): Promise<string | undefined> {
    if (!task.group) return makeDue(props);
    const { items } = await client.tasks.list({ group: task.group, state: "scheduled" }).page({ limit: 3 });
    const place = items.findIndex(({ id }) => id === task.id);
    if (place === 0) return makeDue(props);
    open(<OutOfTurn {...props} ahead={place < 0 ? items : items.slice(0, place)} />);
    return undefined;
  }
  return (
    <Button class="primary" does={run}>
      Run now
    </Button>
  );
}
