import type { Group as Stored } from "@belfry/client";
import type { JSX } from "preact";
import { link, taskLink } from "../address.ts";
import { credentialFields, groupLimitFields, HOURS_FIELDS, requestFields } from "../forms/delivery-fields.ts";
import { Dialog } from "../forms/dialog.tsx";
import type { Filled, Section } from "../forms/field.ts";
import { patchOf } from "../forms/patch.ts";
import { Loaded, useLoad } from "../parts/load.tsx";
import { Facts, Heading, trailTo } from "../parts/marks.tsx";
import { PagedTable, usePage } from "../parts/pages.tsx";
import { describeBreaker, describeHours, describeLimits } from "../queues/describe.ts";
import { useSession } from "../session.ts";
import { Button } from "../stage.tsx";
import { taskColumns } from "../tasks/columns.tsx";
import { Endpoint, Log } from "./endpoint.tsx";
import { NextTask, PauseGroup, whatHolds } from "./groups.tsx";

const SECTIONS: Section[] = [
  {
    fields: [
      { name: "target.url", label: "URL", leads: true, hint: "With one, it is a customer's endpoint." },
      ...groupLimitFields(),
    ],
  },
  { title: "Hours", fields: HOURS_FIELDS },
  // An endpoint cannot be a topic.
  { title: "Headers and credentials", fields: [...requestFields("target").slice(0, 2), ...credentialFields("target")] },
];

function EditGroup({ queue, of }: { queue: string; of: Stored }): JSX.Element {
  const { groups } = useSession().belfry.queue(queue);
  async function submit(filled: Filled): Promise<string> {
    if (filled.changed.size === 0) return "Nothing was changed.";
    await groups.update(of.group, patchOf(filled, await groups.get(of.group)));
    return "The settings are saved.";
  }
  return (
    <Dialog title={`Settings of ${of.group}`} confirm="Save" sections={SECTIONS} initial={of} submit={submit}>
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
            <Button opens={async () => <EditGroup queue={queue} of={await belfry.queue(queue).groups.get(group)} />}>
              Edit settings…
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
                  "Own breaker": describeBreaker(stored),
                  "Own hours": describeHours(stored.hours),
                }}
              />
            </section>
            {stored.target && <Endpoint queue={queue} of={stored} />}
            <InState {...{ queue, group }} state="running" title="Running" />
            <InState {...{ queue, group }} state="scheduled" title="In line" />
            <Log {...{ queue, group }} />
          </>
        )}
      </Loaded>
    </>
  );
}
