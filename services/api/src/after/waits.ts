import { badField, Problem, quote } from "@belfry/shared/input";
import { type After, isMember, limits, readableId, type Task } from "@belfry/shared/model";
import { hear, type NewWaiting, readRecords, type Store, type TaskName, Watcher } from "@belfry/shared/store";
import { type Caller, maySee } from "../access/caller.ts";
import { refuseCircularRedrive, refuseCycle } from "./cycles.ts";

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
    const watched = await this.#watcher.watch(name, after);
    if (watched === "too-many") return TOO_MANY;
    const [missing] = watched.missing;
    const advice = "Create it first, give its group in after.group, or wait for a tag if it may have been trimmed.";
    return missing ? unknown(after.queue ?? name.queue, missing, advice) : watched.waiting;
  }

  /** A member that has gone counts as it ended. So one that had failed must still be there. */
  async forRedrive(caller: Caller, queue: string, task: Task): Promise<NewWaiting | Problem> {
    const [store, after] = [this.#store, task.spec.after as After];
    const refusal = refuseUnreadable(caller, after) ?? (await refuseCircularRedrive(store, { ...task, queue }));
    if (refusal) return refusal;
    const watched = await this.#watcher.watch({ queue, id: task.id }, after, task.createdAtMs);
    if (watched === "too-many") return TOO_MANY;
    const [theirs, { failedIds = [], pending = {} } = {}] = [after.queue ?? queue, task.after];
    const stored = await readRecords(
      store,
      failedIds.map((id) => ({ queue: theirs, id })),
    );
    const isUnheardOf = (id: string): boolean =>
      Object.values(pending).includes(store.keys.shardOf(theirs, id).partition);
    const gone = [...failedIds.filter((_, at) => !stored[at]), ...watched.missing.filter(isUnheardOf)];
    const { waiting } = watched;
    if (gone[0] === undefined) return waiting;
    if (!after.always)
      return unknown(theirs, gone[0], "It had not succeeded. To run this task without it, replace this one with PUT.");
    const allFailed = [...gone, ...(waiting.failedIds ?? [])].slice(0, limits.afterIds);
    return { ...waiting, failed: waiting.failed + gone.length, failedIds: allFailed };
  }

  /**
   * After a replacement. Two of them may each have passed the check, and closed a cycle together. The later one then sees it,
   * and ends as dead, so that nothing waits for ever.
   */
  async breakCycle(queue: string, task: Task): Promise<Problem | undefined> {
    const { spec, after, watches, id } = task;
    const cycle = watches && spec.after && (await refuseCycle(this.#store, { ...task, queue }, spec.after));
    if (!cycle || !after) return undefined;
    const failure = { queue, id, nonce: after.nonce, untilMs: 0, failed: 1, endedAtMs: 0, isCycle: true };
    const news = Object.keys(after.pending).map((watchId) => ({ ...failure, watchId }));
    await hear(this.#store, this.#store.keys.shardOf(queue, id), news, this.#deadLetterTopic);
    return cycle;
  }
}
