import type { State, Task } from "@belfry/client";
import type { JSX } from "preact";
import { go, link } from "../address.ts";
import { Field, valuesOf } from "../parts/act.tsx";
import { Loaded, useList } from "../parts/load.tsx";
import { Heading, Tags, TaskId, TaskState, Time } from "../parts/marks.tsx";
import { Table } from "../parts/table.tsx";

const STATES: State[] = ["scheduled", "running", "succeeded", "dead", "cancelled", "expired"];

const COLUMNS = {
  State: TaskState,
  Due: ({ nextAttemptAt, runAt }: Task) => <Time at={nextAttemptAt ?? runAt} />,
  Tags: ({ tags }: Task) => <Tags tags={tags} />,
  "Attempts#": ({ attempts }: Task) => attempts,
};

export function Tasks({
  name,
  query: { state = "scheduled", tag, group },
}: {
  name: string;
  query: Record<string, string>;
}): JSX.Element {
  const load = useList((belfry) => belfry.queue(name).tasks.list({ state: state as State, tag, group }));
  return (
    <section>
      <form class="row filter" onSubmit={(event) => go(link(["queues", name, "tasks"], valuesOf(event)))}>
        <label>
          State
          <select name="state">
            {STATES.map((each) => (
              <option key={each} selected={each === state}>
                {each}
              </option>
            ))}
          </select>
        </label>
        <Field label="Group" name="group" defaultValue={group} />
        <Field label="Tag" name="tag" defaultValue={tag} />
        <button type="submit">Filter</button>
      </form>
      <Loaded load={load}>
        {(list) => <Table {...list} columns={{ Task: TaskId, ...COLUMNS }} empty="No task matches." />}
      </Loaded>
    </section>
  );
}

export function Search({ text }: { text: string }): JSX.Element {
  const load = useList(async function* (belfry) {
    yield* belfry.findTasks({ id: text });
    // An occurrence's id can be longer than any tag.
    if (new Blob([text]).size <= 200)
      for await (const task of belfry.findTasks({ tag: text })) if (task.id !== text) yield task;
  });
  return (
    <>
      <Heading title={`Tasks with the id or tag “${text}”`} />
      <section>
        <Loaded load={load}>
          {(list) => (
            <Table
              {...list}
              columns={{
                Task: TaskId,
                Queue: ({ queue }) => <a href={link(["queues", queue])}>{queue}</a>,
                ...COLUMNS,
              }}
              empty="None. An id or tag must match whole, and a finished task is kept only for its queue's retention. Schedules are found on their queue's page."
            />
          )}
        </Loaded>
      </section>
    </>
  );
}
