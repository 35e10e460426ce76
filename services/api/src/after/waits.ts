import { badField, Problem, quote } from "@belfry/shared/input";
import { type After, isMember, limits, readableId, type Task } from "@belfry/shared/model";
import {
  failuresOf,
  hear,
  leaveWatches,
  type NewWaiting,
  readRecords,
  type Store,
  type TaskName,
  Watcher,
} from "@belfry/shared/store";
import { type Caller, maySee } from "../access/caller.ts";
import { cycleThrough, findCycle, refuseCircularRedrive, refuseCycle } from "./cycles.ts";

const WAITS_FOR_ITSELF = new Problem(
  "after_cycle",
  "A task cannot wait for itself. Leave its own id out of after.ids.",
);

const TOO_MANY = badField(
  "after",
  `names a task that is already among ${limits.watchesOnTask} different sets of members, which is the limit; use a new tag for each run`,
);

export const TOO_LATE = new Problem(
  "store_unavailable",
  "The tasks in after took too long to go through. Send the request again.",
);

const CHANGING = new Problem("store_unavailable", "The tasks in after are just ending. Send the request again.");

const unknown = (queue: string, id: string, advice: string): Problem =>
  new Problem("after_unknown", `Queue ${quote(queue)} has no task ${quote(readableId(id))} to wait for. ${advice}`);

function refuseUnreadable(caller: Caller, { queue }: After): Problem | undefined {
  if (queue === undefined || maySee(caller, queue)) return undefined;
  return new Problem("forbidden", `after.queue is ${quote(queue)}, which this key may not read.`);
}

/** What is wrong with an `after` whatever is stored. */
export function refuseAfter(caller: Caller, name: TaskName, after: After): Problem | undefined {
  return (
    refuseUnreadable(caller, after) ??
    (isMember(after, name.queue, { ...name, tags: [] }) ? WAITS_FOR_ITSELF : undefined)
  );
}

/** Gets tasks with `after` ready to be stored, or says why they cannot wait. */
export class Waits {
  readonly #store: Store;
  readonly #deadLetterTopic: boolean;
  readonly #watcher: Watcher;

  constructor(store: Store, deadLetterTopic: boolean) {
    this.#store = store;
    this.#deadLetterTopic = deadLetterTopic;
    this.#watcher = new Watcher(store, deadLetterTopic);
  }

  /** `replaced` is the task that has its id now. */
  async forNew(name: TaskName, after: After, replaced: Task | undefined): Promise<NewWaiting | Problem> {
    const cycle = replaced?.watches && (await refuseCycle(this.#store, { ...replaced, queue: name.queue }, after));
    if (cycle) return cycle;
    const { waiting, missing, isCrowded } = await this.#watcher.watch(name, after);
    if (!isCrowded && missing[0] === undefined) return waiting;
    await leaveWatches(this.#store, name.queue, { id: name.id, spec: { after }, after: waiting });
    const advice = "Create it first, give its group in after.group, or wait for a tag if it may have been trimmed.";
    return missing[0] === undefined ? TOO_MANY : unknown(after.queue ?? name.queue, missing[0], advice);
  }

  /** A member that has gone counts as it ended. So one that had failed must still be there. */
  async forRedrive(caller: Caller, queue: string, task: Task): Promise<NewWaiting | Problem> {
    const [store, after] = [this.#store, task.spec.after as After];
    const refusal = refuseUnreadable(caller, after) ?? (await refuseCircularRedrive(store, { ...task, queue }));
    if (refusal) return refusal;
    const { waiting, isCrowded } = await this.#watcher.watch({ queue, id: task.id }, after, task.after?.acceptedAtMs);
    const [theirs, failedIds] = [after.queue ?? queue, await failuresOf(store, queue, task)];
    const stored = await readRecords(
      store,
      (failedIds ?? []).map((id) => ({ queue: theirs, id })),
    );
    const gone = (failedIds ?? []).filter((_, at) => !stored[at]);
    if (failedIds && !isCrowded && (gone[0] === undefined || after.always)) {
      const allFailed = [...gone, ...(waiting.failedIds ?? [])].slice(0, limits.afterIds);
      return { ...waiting, failed: waiting.failed + gone.length, failedIds: allFailed[0] ? allFailed : undefined };
    }
    await leaveWatches(store, queue, { ...task, after: waiting });
    const advice = "It had not succeeded. To run this task without it, replace this one with PUT.";
    return isCrowded ? TOO_MANY : gone[0] === undefined ? CHANGING : unknown(theirs, gone[0], advice);
  }

  /**
   * After a replacement. Two of them may each have passed the check, and closed a cycle together. The later one then sees it,
   * and ends as dead, so that nothing waits for ever.
   */
  async breakCycle(queue: string, task: Task): Promise<Problem | undefined> {
    const { after, watches, id } = task;
    const member = watches && after && (await findCycle(this.#store, { ...task, queue }));
    if (!member) return undefined;
    const failure = { ...after, queue, id, failedIds: [member.id], isOver: false, isCycle: true };
    const news = Object.keys(after.pending)
      .slice(0, 1)
      .map((watchId) => ({ ...failure, watchId }));
    await hear(this.#store, this.#store.keys.shardOf(queue, id), news, this.#deadLetterTopic);
    return cycleThrough(member);
  }
}
