import type { Task } from "@belfry/client";
import { DEFAULT_PRIORITY } from "@belfry/shared/model";
import type { JSX } from "preact";
import { Tags, TaskId, TaskState, Time } from "../parts/marks.tsx";
import type { Columns } from "../parts/table.tsx";

const SHOWN_LENGTH = 120;

function Excerpt({ of }: { of: unknown }): JSX.Element | null {
  const text = JSON.stringify(of);
  return text ? <code>{text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text}</code> : null;
}

const lastError = ({ state, history, endReason }: Task): string | undefined =>
  state === "succeeded" ? undefined : (history?.at(-1)?.error ?? (state === "dead" ? endReason : undefined));

/** Only those that say something about these tasks. */
export function taskColumns(tasks: Task[]): Columns<Task> {
  const any = (has: (task: Task) => unknown): boolean => tasks.some((task) => has(task) !== undefined);
  return {
    Task: TaskId,
    State: TaskState,
    Due: ({ nextAttemptAt, runAt }) => <Time at={nextAttemptAt ?? runAt} />,
    Ended: any(({ finishedAt }) => finishedAt) && (({ finishedAt }) => finishedAt && <Time at={finishedAt} />),
    "Last error": any(lastError) && lastError,
    Progress: any(({ progress }) => progress) && (({ progress }) => <Excerpt of={progress} />),
    Result: any(({ result }) => result) && (({ result }) => <Excerpt of={result} />),
    Tags: any(({ tags }) => tags) && (({ tags }) => <Tags tags={tags} />),
    "Priority#": any(({ priority }) => priority) && (({ priority = DEFAULT_PRIORITY }) => priority),
    "Attempts#": ({ attempts }) => attempts,
  };
}
