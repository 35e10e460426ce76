import { Problem, quote } from "@belfry/shared/input";
import { type After, isMember, memberIdsOf, readableId, type Task } from "@belfry/shared/model";
import { chunks } from "@belfry/shared/platform";
import { readRecords, type Store, type TaskName, waitersOf } from "@belfry/shared/store";

const MOST_READ = 25_000;
const MOST_LINKS = 2000;
const WATCHES_AT_ONCE = 16;

type Queued = Task & { queue: string };
type Step = Promise<{ found: Queued[]; read: number }>;

const TOO_LONG = new Problem(
  "after_cycle",
  `Too many tasks wait for this one to check that its after closes no cycle: the limit is ${MOST_READ}, in chains of ${MOST_LINKS}. Create a new task instead.`,
);

export const cycleThrough = ({ id }: TaskName): Problem =>
  new Problem("after_cycle", `This task's after would close a cycle, since ${quote(readableId(id))} waits for it.`);

async function read(store: Store, names: TaskName[]): Promise<(Queued | undefined)[]> {
  return (await readRecords(store, names)).map((task, at) => task && { ...task, queue: names[at]?.queue as string });
}

/** Those that wait for any of these now. It stops once it has read `most`. */
async function waitersFor(store: Store, tasks: Queued[], most: number): Step {
  const shardOf = ({ queue, id }: Queued) => store.keys.shardOf(queue, id);
  const watches = new Map(tasks.flatMap((task) => (task.watches ?? []).map((id) => [id, shardOf(task)])));
  let waiters: (TaskName & { watchId: string })[] = [];
  for (const some of chunks([...watches], WATCHES_AT_ONCE)) {
    if (waiters.length >= most) break;
    const listing = some.map(async ([watchId, shard]) =>
      (await waitersOf(store, shard, watchId, most - waiters.length)).map((waiter) => ({ ...waiter, watchId })),
    );
    waiters = waiters.concat(...(await Promise.all(listing))).slice(0, most);
  }
  const isWaiting = (task: Queued | undefined, at: number): task is Queued =>
    task?.state === "scheduled" && task.after?.pending[waiters[at]?.watchId as string] !== undefined;
  return { found: (await read(store, waiters)).filter(isWaiting), read: waiters.length };
}

/** Those that any of these names by id. */
async function namedBy(store: Store, tasks: Queued[], most: number): Step {
  const names = tasks.flatMap(({ queue, spec: { after = {} } }) =>
    memberIdsOf(after).map((id) => ({ queue: after.queue ?? queue, id })),
  );
  const found = await read(store, names.slice(0, most));
  return { found: found.flatMap((task) => task ?? []), read: names.length };
}

/** Goes from task to task, as far as those are unfinished, until one `closes` the cycle. */
async function search(store: Store, start: Queued, next: typeof namedBy, closes: (task: Queued) => boolean) {
  const seen = new Set<string>();
  let [tasks, left] = [[start], MOST_READ];
  for (let links = 0; tasks.length > 0; links++) {
    const { found, read } = await next(store, tasks, left + 1);
    left -= read;
    tasks = found.filter(({ queue, id, finishedAtMs }) => !finishedAtMs && seen.size < seen.add(`${queue}/${id}`).size);
    const closing = tasks.find(closes);
    if (closing) return closing;
    if (left < 0 || links === MOST_LINKS) return TOO_LONG;
  }
  return undefined;
}

const asProblem = (found: Queued | Problem | undefined): Problem | undefined =>
  found instanceof Problem ? found : found && cycleThrough(found);

/** For a stored task that is to have this `after`. It goes through those that wait for it, and not through its members, which may be millions. */
export async function refuseCycle(store: Store, task: Queued, after: After): Promise<Problem | undefined> {
  return asProblem(await search(store, task, waitersFor, (waiter) => isMember(after, task.queue, waiter)));
}

/** A member of this task that waits for it. It goes by their marks, which a member keeps when it loses its tag. */
export async function findCycle(store: Store, task: Queued): Promise<Queued | undefined> {
  const isAwaited = ({ watches }: Queued): boolean =>
    watches?.some((id) => task.after?.pending[id] !== undefined) ?? false;
  const found = await search(store, task, waitersFor, isAwaited);
  return found instanceof Problem ? undefined : found;
}

/** For a task that has ended. Nothing waits for it any more, but one that it names may have been given an `after` that names it. */
export async function refuseCircularRedrive(store: Store, task: Queued): Promise<Problem | undefined> {
  const namesIt = ({ queue, spec: { after = {} } }: Queued): boolean => isMember(after, queue, { ...task, tags: [] });
  return asProblem(await search(store, task, namedBy, namesIt));
}
