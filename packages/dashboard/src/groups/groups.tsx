import type { Group } from "@belfry/client";
import type { JSX } from "preact";
import { groupLink, type Query, taskLink } from "../address.ts";
import { count, relative, WAITING } from "../format.ts";
import { useFilter } from "../forms/filter.tsx";
import { type Paged, PagedTable, usePage } from "../parts/pages.tsx";
import { describeLimits } from "../queues/describe.ts";
import { useSession } from "../session.ts";
import { Button } from "../stage.tsx";

const PAUSES = { failing: "It is paused, because it kept failing.", dead: "It is paused, because a task died." };

/** Any name reads as a group, but one that nothing has named has only these. */
const isUnused = ({ group: _name, unfinished, paused, nextTaskId: _next, ...own }: Group): boolean =>
  unfinished === 0 && !paused && Object.keys(own).length === 0;

export function whatHolds({
  paused,
  pausedBecause,
  unfinished,
  nextTaskId,
  waitingOn,
  nextProbeAt,
  heldUntil,
}: Group): string {
  if (paused) return pausedBecause ? PAUSES[pausedBecause] : "It is paused.";
  if (nextProbeAt) return `Its breaker is open. The next probe may start ${relative(nextProbeAt)}.`;
  if (heldUntil && waitingOn !== "backoff")
    return `Its next task has started, and was put off. All wait for it, and it is due ${relative(heldUntil)}.`;
  if (waitingOn === "backoff") return "Its next task failed, and waits to be tried again.";
  if (waitingOn === "group") return "An attempt in progress, or its own rate.";
  if (waitingOn === "hours") return "Its next task waits for its hours.";
  if (waitingOn === "tasks") return "Its next task waits for other tasks.";
  if (waitingOn === "bundle") return "Its next request waits to fill.";
  if (waitingOn) return `Its next task is due, and waits because of ${WAITING[waitingOn]}.`;
  if (nextTaskId) return "Nothing. Its next task starts at its time.";
  return unfinished > 0 ? "Nothing. All of its tasks are running." : "Nothing. It has no unfinished task.";
}

export const NextTask = ({ queue, of: { group, nextTaskId } }: { queue: string; of: Group }): JSX.Element | null =>
  nextTaskId ? <a href={taskLink({ queue, group, id: nextTaskId })}>{nextTaskId}</a> : null;

export function PauseGroup({ queue, of: { group, paused } }: { queue: string; of: Group }): JSX.Element {
  const { groups } = useSession().belfry.queue(queue);
  const does = (): Promise<string> =>
    groups[paused ? "resume" : "pause"](group).then(() => `The group ${group} is ${paused ? "resumed" : "paused"}.`);
  return (
    <Button about={group} does={does}>
      {paused ? "Resume group" : "Pause group"}
    </Button>
  );
}

export function Groups({ queue, query }: { queue: string; query: Query }): JSX.Element {
  const { may } = useSession();
  const { name } = query;
  const { form } = useFilter([{ name: "name", label: "Group's whole name" }], query);
  const page: Paged<Group> = usePage((belfry) => {
    const { groups } = belfry.queue(queue);
    return name
      ? { page: async () => ({ items: [await groups.get(name)].filter((one) => !isUnused(one)), nextCursor: null }) }
      : groups.list();
  });
  return (
    <section>
      {form}
      <PagedTable
        page={page}
        keyOf={({ group }) => group}
        empty={
          <>
            No group {name && "of that name "}has unfinished tasks or settings.{" "}
            {name && <a href={groupLink(queue, name)}>Set it up, or see its log.</a>}
          </>
        }
        columns={{
          Group: ({ group }) => (
            <a class="id" href={groupLink(queue, group)}>
              {group}
            </a>
          ),
          "What holds it": whatHolds,
          "Next task": (one) => <NextTask queue={queue} of={one} />,
          "Own limits": describeLimits,
          "Unfinished#": ({ unfinished }) => count(unfinished),
          "Action#": may("manage") && ((one) => <PauseGroup queue={queue} of={one} />),
        }}
      />
    </section>
  );
}
