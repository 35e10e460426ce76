import type { Belfry, Task } from "@belfry/client";
import { fullId } from "@belfry/shared/model";
import { groupBy } from "@belfry/shared/platform";

const nameOf = (queue: string, id: string | number, group?: string | number): string =>
  `${queue}/${fullId(String(id), group?.toString())}`;

/** An import refuses an id that is not stored, so those that have succeeded are left out. */
async function withUnfinishedIds(belfry: Belfry, task: Task): Promise<Task> {
  const { queue = task.queue, ids, group } = task.after ?? {};
  if (!ids) return task;
  const reading = ids.map((id) =>
    belfry
      .queue(queue)
      .tasks.get(id, { group })
      .catch((error) => (error.status === 404 ? undefined : Promise.reject(error))),
  );
  const left = (await Promise.all(reading)).flatMap((member) =>
    member && member.state !== "succeeded" ? member.id : [],
  );
  // If the last has only just ended, it stays as it is, and an import then says so.
  return left.length > 0 ? { ...task, after: { ...task.after, ids: left } } : task;
}

/** The same tasks as an import needs them: each that waits comes behind its members, and one whose wait is over has no `after`. */
export async function* membersFirst(belfry: Belfry, tasks: AsyncIterable<Task>): AsyncGenerator<Task> {
  const waiters: Task[] = [];
  for await (const task of tasks) {
    if (task.waitingOn === "tasks") waiters.push(task);
    else if (!task.after || task.endReason === "dependency") yield task;
    else
      yield {
        ...task,
        after: undefined,
        runAt: (task.after.delay && task.attempts === 0 && task.nextAttemptAt) || task.runAt,
      };
  }
  waiters.sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
  const left = new Map(waiters.map((task) => [nameOf(task.queue, task.id, task.group), task]));
  const byTag = groupBy(
    waiters.flatMap((task) => (task.tags ?? []).map((tag) => ({ tag, task }))),
    ({ tag }) => tag,
  );
  const isPutOff = new Set<Task>();
  // A stack, with the oldest on top. A replacement may have made a task wait for a younger one.
  for (let task = waiters.pop(); task; task = waiters.pop()) {
    const { queue = task.queue, ids = [], group, tag = "" } = task.after ?? {};
    const replacedAt = task.changedBy?.action === "replace" && queue === task.queue ? task.changedBy.at : undefined;
    const tagged = (replacedAt ? (byTag.get(tag) ?? []) : []).filter(
      (one) => one.task.createdAt < (replacedAt as string) && !isPutOff.has(one.task),
    );
    const names = [
      ...ids.map((id) => nameOf(queue, id, group)),
      ...tagged.map((one) => nameOf(queue, one.task.id, one.task.group)),
    ];
    const members = isPutOff.has(task) ? [] : names.flatMap((name) => left.get(name) ?? []);
    isPutOff.add(task);
    if (members.length > 0) waiters.push(task, ...members);
    else if (left.delete(nameOf(task.queue, task.id, task.group))) yield await withUnfinishedIds(belfry, task);
  }
}
