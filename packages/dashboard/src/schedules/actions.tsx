import type { Schedule } from "@belfry/client";
import type { JSX } from "preact";
import { go, link, taskLink } from "../address.ts";
import { count, counted } from "../format.ts";
import { Dialog } from "../forms/dialog.tsx";
import type { Field, Filled } from "../forms/field.ts";
import { useSession } from "../session.ts";
import { Button, useStage } from "../stage.tsx";
import { EditSchedule } from "./schedule-form.tsx";
import { PauseSchedule } from "./schedules.tsx";

const STRETCH: Field[] = [
  { name: "from", label: "From", kind: "time", isRequired: true },
  { name: "to", label: "To", kind: "time", isRequired: true },
];

function Backfill({ queue, id, group, timezone }: Schedule): JSX.Element {
  const [{ belfry }, { open }] = [useSession(), useStage()];
  async function countFirst({ values }: Filled): Promise<string | undefined> {
    const backfill = (dryRun: boolean) =>
      belfry.queue(queue).schedules.backfill(id, { ...(values as { from: string; to: string }), dryRun }, { group });
    const found = await backfill(true);
    if (found.count === 0 && !found.hasMore) return "No run is missing in that stretch.";
    const confirm = `Create ${found.hasMore ? `${count(found.count)} tasks or more` : counted(found.count, "task")}`;
    const submit = async (): Promise<string> => `${counted((await backfill(false)).count, "task")} created.`;
    open(
      <Dialog title={`${confirm}?`} {...{ confirm, submit }}>
        <p>They are all due at once. A run that has passed its queue's retention counts as missing, and runs again.</p>
      </Dialog>,
    );
    return undefined;
  }
  return (
    <Dialog title="Run missed times" confirm="Count them" sections={[{ fields: STRETCH }]} submit={countFirst}>
      <p class="muted">Both times are in {timezone}.</p>
    </Dialog>
  );
}

export function ScheduleActions({ schedule }: { schedule: Schedule }): JSX.Element {
  const { queue, id, group } = schedule;
  const client = useSession().belfry.queue(queue);
  async function editing(): Promise<JSX.Element> {
    const [settings, fresh] = await Promise.all([client.get(), client.schedules.get(id, { group })]);
    return <EditSchedule queue={settings} schedule={fresh} />;
  }
  async function remove(): Promise<string> {
    await client.schedules.delete(id, { group });
    go(link(["queues", queue, "schedules"]));
    return `The schedule ${id} is deleted.`;
  }
  const deleting = (
    <Dialog title={`Delete ${id}?`} confirm="Delete the schedule" isDangerous submit={remove}>
      <p>It creates no more tasks. Those that it has created go on.</p>
    </Dialog>
  );
  return (
    <>
      <Button opens={() => deleting}>Delete…</Button>
      <Button opens={() => <Backfill {...schedule} />}>Backfill…</Button>
      <Button opens={editing}>Edit…</Button>
      <PauseSchedule {...schedule} />
      <Button class="primary" does={async () => go(taskLink(await client.schedules.trigger(id, { group })))}>
        Run now
      </Button>
    </>
  );
}
