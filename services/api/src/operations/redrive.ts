import { Problem } from "@belfry/shared/input";
import type { Shard, Task } from "@belfry/shared/model";
import { type Answer, leaveWatches, redriveTasks, type TaskRequest } from "@belfry/shared/store";
import type { Caller } from "../access/caller.ts";
import { inRuns } from "../after/runs.ts";
import { TOO_LATE } from "../after/waits.ts";
import type { ApiContext } from "../context.ts";
import { type Action, runInTurn } from "./bulk.ts";
import { type Changed, change, type Subject } from "./change-task.ts";

const REMEDY = "Only a dead or expired task can be redriven; PUT replaces any.";

export async function redriveTask({ store, waits }: ApiContext, caller: Caller, subject: Subject): Promise<Changed> {
  const remedy = { running: REMEDY, finished: REMEDY };
  const first = await change(store, subject, redriveTasks, { delayMs: 0 }, remedy);
  if (first.outcome !== "needs-watches") return first;
  const waiting = await waits.forRedrive(caller, subject.queue, first.task);
  if (waiting instanceof Problem) throw waiting;
  // The watches are for the `after` of this version.
  const second = await change(
    store,
    { ...subject, ifVersions: [first.task.version] },
    redriveTasks,
    { delayMs: 0, waiting },
    remedy,
  );
  if (second.outcome === "too-late") throw TOO_LATE;
  await leaveWatches(store, subject.queue, first.task);
  return second;
}

/** Tasks with `after` go last, in the order in which they were created. One that would only die again is left as it is. */
export function redriveAll(
  context: ApiContext,
  caller: Caller,
  queue: string,
  delayOf: (id: string) => number,
): Action["run"] {
  const { store, waits } = context;
  const run = (shard: Shard, requests: TaskRequest[]) =>
    redriveTasks(
      store,
      shard,
      requests.map((one) => ({ ...one, delayMs: delayOf(one.id) })),
    );

  return async (tasks, requestFor) => {
    async function withWatches(task: Task): Promise<TaskRequest[]> {
      const waiting = await waits.forRedrive(caller, queue, task);
      if (waiting instanceof Problem) return [];
      if (!waiting.failedIds || waiting.always) return [Object.assign(requestFor(task), { waiting })];
      await leaveWatches(store, queue, { ...task, after: waiting });
      return [];
    }
    const waiters = tasks.filter(({ after }) => after).sort((a, b) => a.createdAtMs - b.createdAtMs);
    const answers: Answer<string>[] = await runInTurn(
      store,
      queue,
      run,
      tasks.filter(({ after }) => !after).map(requestFor),
    );
    for (const some of inRuns(queue, store.keys.partitions.length, waiters))
      answers.push(...(await runInTurn(store, queue, run, (await Promise.all(some.map(withWatches))).flat())));
    return answers;
  };
}
