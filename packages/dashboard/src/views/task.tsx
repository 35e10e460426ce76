import type { Content, Task as Stored } from "@belfry/client";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { link, type Name, scheduleLink } from "../address.ts";
import { duration, relative, WAITING } from "../format.ts";
import { Dialog, TimeFields, useAction, viewerZone } from "../parts/act.tsx";
import { Loaded, useLoad } from "../parts/load.tsx";
import { describeTarget, Facts, Heading, Tags, TaskState, Time } from "../parts/marks.tsx";
import { Table } from "../parts/table.tsx";
import { useSession } from "../session.ts";

const ENDINGS = {
  exhausted: "Every attempt failed.",
  refused: "The target refused it for good.",
  interrupted: "Ten workers in a row died while they were delivering it.",
  forbidden: "Belfry may not call its target.",
  expired: "It expired before an attempt succeeded.",
  cancelled: "It was cancelled.",
};

function story({ state, endReason, waitingOn, nextAttemptAt, runAt, history }: Stored): [tone: string, text: string] {
  const dueAt = nextAttemptAt ?? runAt;
  const error = history?.at(-1)?.error;
  const why = error && state !== "cancelled" ? ` The last error: ${error}` : "";
  if (state === "succeeded") return ["good", "It was delivered."];
  if (endReason) return [state === "cancelled" ? "" : "bad", ENDINGS[endReason] + why];
  if (state === "running") return ["", "An attempt is in progress."];
  if (waitingOn === "backoff") return ["warn", `Its last attempt failed. The next is due ${relative(dueAt)}.${why}`];
  if (waitingOn) return ["warn", `It is due. What holds it: ${WAITING[waitingOn]}.`];
  return [
    "",
    Date.parse(dueAt) > Date.now()
      ? `It waits for its ${nextAttemptAt ? "turn in a spread" : "time"}, which is ${relative(dueAt)}.`
      : "It is due, and waits for a worker.",
  ];
}

export function Payload({
  of: { payload, body, contentType, payloadOmitted },
}: {
  of: Content & { payloadOmitted?: true };
}): JSX.Element {
  const text = body ?? JSON.stringify(payload, null, 2);
  return (
    <section>
      <h2>
        Payload <span class="muted">{contentType}</span>
      </h2>
      {text === undefined ? (
        <p class="empty">{payloadOmitted ? "A task that succeeds drops a payload above 1 KiB." : "It has none."}</p>
      ) : (
        <pre>{text}</pre>
      )}
    </section>
  );
}

export function InheritedTarget({ queue }: { queue: string }): JSX.Element {
  const { belfry } = useSession();
  // Reading a queue counts its tasks in every partition.
  const { value } = useLoad(() => belfry.queue(queue).get(), [queue], { once: true });
  return (
    <>
      {describeTarget(value?.target)} <span class="muted">the queue's current one</span>
    </>
  );
}

function Details({ task }: { task: Stored }): JSX.Element {
  const [tone, text] = story(task);
  const { queue, group, scheduleId, history = [] } = task;
  return (
    <>
      <p class={`notice ${tone}`}>{text}</p>
      <div class="columns">
        <section>
          <h2>Task</h2>
          <Facts
            of={{
              State: TaskState(task),
              "Run at": <Time at={task.runAt} />,
              "Next attempt": task.nextAttemptAt && <Time at={task.nextAttemptAt} />,
              Created: <Time at={task.createdAt} />,
              Finished: task.finishedAt && <Time at={task.finishedAt} />,
              Target: describeTarget(task.target) ?? <InheritedTarget queue={queue} />,
              Group: group && <a href={link(["queues", queue, "tasks"], { group })}>{group}</a>,
              Schedule: scheduleId && <a href={scheduleLink({ queue, group, id: scheduleId })}>{scheduleId}</a>,
              Tags: task.tags && <Tags tags={task.tags} />,
              "Webhook id": <code>{task.webhookId}</code>,
            }}
          />
        </section>
        <Payload of={task} />
      </div>
      <section>
        <h2>
          Attempts{" "}
          <span class="muted">
            {task.attempts > history.length && history.length === 10 ? `the last 10 of ${task.attempts}` : ""}
          </span>
        </h2>
        <Table
          items={history.toReversed()}
          empty="None has ended yet."
          columns={{
            Started: ({ startedAt }) => <Time at={startedAt} />,
            Result: ({ error, status }) => (
              <span class={error ? "bad" : "good"}>{error ?? (status ? `HTTP ${status}` : "Published")}</span>
            ),
            "The target's answer": ({ response }) => response && <code>{response}</code>,
            "Took#": ({ durationMs }) => duration(durationMs),
          }}
        />
      </section>
    </>
  );
}

export function Task({ queue, id, group }: Name): JSX.Element {
  const { belfry, may } = useSession();
  const { tasks } = belfry.queue(queue);
  const load = useLoad(() => tasks.get(id, { group }));
  const { run, isBusy, outcome } = useAction(load.reload);
  const [dialog, setDialog] = useState<{ kind: "move" | "cancel"; ifMatch?: string }>();
  const state = may("write") ? load.value?.state : undefined;
  // So that it acts on the task that was shown, and not on one that has replaced it, even behind a dialog.
  const shown = { group, ifMatch: load.value?.version };
  const close = (): unknown => [setDialog(undefined), load.reload()];
  return (
    <>
      <Heading
        title={id}
        trail={[
          ["Queues", link(["queues"])],
          [queue, link(["queues", queue])],
        ]}
      >
        {(state === "scheduled" || state === "running") && (
          <button type="button" onClick={() => setDialog({ kind: "cancel", ...shown })}>
            Cancel…
          </button>
        )}
        {state === "scheduled" && (
          <button type="button" onClick={() => setDialog({ kind: "move", ...shown })}>
            Move…
          </button>
        )}
        {state === "scheduled" && (
          <button
            type="button"
            class="primary"
            disabled={isBusy}
            onClick={() => run(() => tasks.move(id, { delay: "0s", spread: false }, shown))}
          >
            Run now
          </button>
        )}
        {(state === "dead" || state === "expired") && (
          <button type="button" class="primary" disabled={isBusy} onClick={() => run(() => tasks.redrive(id, shown))}>
            Redrive
          </button>
        )}
      </Heading>
      {outcome}
      <Loaded load={load}>{(task) => <Details task={task} />}</Loaded>
      {dialog?.kind === "move" && (
        <Dialog
          title="Move this task"
          confirm="Move"
          submit={async (when) => {
            if (!when.delay && !when.runAt) throw new Error("Give a delay or a time.");
            await tasks.move(id, { ...when, timezone: viewerZone() }, { group, ifMatch: dialog.ifMatch });
          }}
          close={close}
        >
          <TimeFields />
        </Dialog>
      )}
      {dialog?.kind === "cancel" && (
        <Dialog
          title="Cancel this task?"
          confirm="Cancel the task"
          isDangerous
          submit={() => tasks.cancel(id, { group, ifMatch: dialog.ifMatch, force: true })}
          close={close}
        >
          <p>No further attempt starts. One that is in progress may still succeed.</p>
        </Dialog>
      )}
    </>
  );
}
