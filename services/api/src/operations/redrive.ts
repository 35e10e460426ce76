// A redrive schedules a dead or expired task again, and a replay a succeeded one.
import { Problem } from "@belfry/shared/input";
import type { Shard, Task } from "@belfry/shared/model";
import { type Answer, leaveWatches, redriveTasks, type TaskRequest } from "@belfry/shared/store";
import type { Caller } from "../access/caller.ts";
import { inRuns } from "../after/runs.ts";
import { TOO_LATE } from "../after/waits.ts";
import type { ApiContext } from "../context.ts";
import { type Action, runInTurn } from "./bulk.ts";
import { type Changed, change, type Subject } from "./change-task.ts";

const REMEDIES = {
  redrive: "Only a dead or expired task can be redriven. A succeeded one can be replayed, and PUT replaces any.",
  replay: "Only a succeeded task can be replayed. A dead or expired one can be redriven, and PUT replaces any.",
};

export type Again = keyof typeof REMEDIES;

async function runAgain({ store, waits }: ApiContext, caller: Caller, subject: Subject, kind: Again): Promise<Changed> {
  const [remedy, asked] = [
    { running: REMEDIES[kind], finished: REMEDIES[kind] },
    { delayMs: 0, isReplay: kind === "replay" },
  ];
  const first = await change(store, subject, redriveTasks, asked, remedy);
  if (first.outcome !== "needs-watches") return first;
  const waiting = await waits.forRedrive(caller, subject.queue, first.task);
  if (waiting instanceof Problem) throw waiting;
  // The watches are for the `after` of this version.
  const pinned = { ...subject, ifVersions: [first.task.version] };
  const second = await change(store, pinned, redriveTasks, { ...asked, waiting }, remedy);
  if (second.outcome === "too-late") throw TOO_LATE;
  await leaveWatches(store, subject.queue, first.task);
  return second;
}

export const redriveTask = (context: ApiContext, caller: Caller, subject: Subject, kind: Again): Promise<Changed> =>
  context.admission.letOne(caller, () => runAgain(context, caller, subject, kind));

/** Tasks with `after` go last, in the order in which they were created. One that would only die again is left as it is. */
export function redriveAll(
  { store, waits, admission }: ApiContext,
  caller: Caller,
  queue: string,
  kind: Again,
  delayOf: (id: string) => number,
): Action {
  const isReplay = kind === "replay";
  const script = (shard: Shard, requests: TaskRequest[]) =>
    redriveTasks(
      store,
      shard,
      requests.map((one) => ({ ...one, isReplay, delayMs: delayOf(one.id) })),
    );

  async function run(tasks: Task[], requestFor: (task: Task) => TaskRequest): Promise<Answer<string>[]> {
    async function withWatches(task: Task): Promise<TaskRequest[]> {
      const waiting = await waits.forRedrive(caller, queue, task);
      if (waiting instanceof Problem) return [];
      if (!waiting.failedIds || waiting.always) return [Object.assign(requestFor(task), { waiting })];
      await leaveWatches(store, queue, { ...task, after: waiting });
      return [];
    }
    const waiters = tasks.filter(({ after }) => after).sort((a, b) => a.createdAtMs - b.createdAtMs);
    const answers = await runInTurn(store, queue, script, tasks.filter(({ after }) => !after).map(requestFor));
    for (const some of inRuns(queue, store.keys.partitions.length, waiters))
      answers.push(...(await runInTurn(store, queue, script, (await Promise.all(some.map(withWatches))).flat())));
    return answers;
  }

  return {
    name: kind,
    states: isReplay ? ["succeeded"] : ["dead", "expired"],
    done: isReplay ? "replayed" : "redriven",
    run,
    goesOnce: isReplay,
    isGone: ({ payloadOmitted }) => payloadOmitted,
    admit: (tasks) => admission.roomFor(caller, tasks),
    mayLeave: ({ after }) => after !== undefined,
  };
}
