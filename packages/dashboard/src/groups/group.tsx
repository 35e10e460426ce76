import type { Group as Stored } from "@belfry/client";
import type { JSX } from "preact";
import { link, taskLink } from "../address.ts";
import { groupLimitFields } from "../forms/delivery-fields.ts";
import { Dialog } from "../forms/dialog.tsx";
import type { Filled } from "../forms/field.ts";
import { Loaded, useLoad } from "../parts/load.tsx";
import { Facts, Heading, trailTo } from "../parts/marks.tsx";
import { PagedTable, usePage } from "../parts/pages.tsx";
import { describeLimits } from "../queues/describe.ts";
import { useSession } from "../session.ts";
import { Button } from "../stage.tsx";
import { taskColumns } from "../tasks/columns.tsx";
import { NextTask, PauseGroup, whatHolds } from "./groups.tsx";

function EditLimits({ queue, of }: { queue: string; of: Stored }): JSX.Element {
  const { groups } = useSession().belfry.queue(queue);
  async function submit({ values, changed }: Filled): Promise<string> {
    if (changed.size === 0) return "Nothing was changed.";
    await (Object.keys(values).length > 0 ? groups.put(of.group, values) : groups.reset(of.group));
    return "The limits are saved.";
  }
  return (
    <Dialog
      title={`Limits of ${of.group}`}
      confirm="Save"
      sections={[{ fields: groupLimitFields() }]}
      initial={of}
      submit={submit}
    >
      <p class="muted">What you leave empty comes from the queue's settings.</p>
    </Dialog>
  );
}

function InState({
  queue,
  group,
  state,
  title,
}: {
  queue: string;
  group: string;
  state: "running" | "scheduled";
  title: string;
}): JSX.Element {
  const page = usePage((belfry) => belfry.queue(queue).tasks.list({ group, state }), `${state}Cursor`);
  return (
    <section>
      <div class="heading">
        <h2>{title}</h2>
        {state === "scheduled" && <a href={link(["queues", queue, "tasks"], { group })}>Filter or cancel them</a>}
      </div>
      <PagedTable page={page} columns={taskColumns} keyOf={taskLink} empty="None." />
    </section>
  );
}

export function Group({ queue, group }: { queue: string; group: string }): JSX.Element {
  const { belfry, may } = useSession();
  const load = useLoad((reader) => reader.queue(queue).groups.get(group));
  return (
    <>
      <Heading title={group} trail={trailTo(queue, "groups", "Groups")}>
        {load.value && may("manage") && (
          <>
            <Button opens={async () => <EditLimits queue={queue} of={await belfry.queue(queue).groups.get(group)} />}>
              Edit limits…
            </Button>
            <PauseGroup queue={queue} of={load.value} />
          </>
        )}
      </Heading>
      <Loaded load={load}>
        {(stored) => (
          <>
            <section>
              <h2>Group</h2>
              <Facts
                of={{
                  "What holds it": whatHolds(stored),
                  "Next task": stored.nextTaskId && <NextTask queue={queue} of={stored} />,
                  Unfinished: stored.unfinished,
                  "Own limits": describeLimits(stored) || "None",
                }}
              />
            </section>
            <InState {...{ queue, group }} state="running" title="Running" />
            <InState {...{ queue, group }} state="scheduled" title="In line" />
          </>
        )}
      </Loaded>
    </>
  );
}
