import { badField, check, newTask, Problem, Refusal, readNewId, type TaskInput } from "@belfry/shared/input";
import { type After, fullId, type Task } from "@belfry/shared/model";
import { randomText } from "@belfry/shared/platform";
import { leaveWatches, outlastHeldRequests } from "@belfry/shared/store";
import type { Caller } from "../access/caller.ts";
import type { InTurn } from "../admission/batch-turns.ts";
import { inRuns } from "../after/runs.ts";
import { refuseAfter } from "../after/waits.ts";
import type { ApiContext } from "../context.ts";
import { asProblem } from "../http/store-problems.ts";
import { type Draft, type Origin, toDraft } from "../tasks/draft.ts";
import { conflict, VERSION_MISMATCH } from "../tasks/problems.ts";
import { type Stored, TaskWriter } from "../tasks/writer.ts";

const ID_IN_USE = "A different task has this id. Choose another id, or replace the task with PUT.";
const NOT_FREE = "A task has this id, and If-None-Match asks for none.";

export type Created = Stored & { task: Task };

/** A new task's full id. Where it names no id, that is its Idempotency-Key, or made up. */
function idFor(input: TaskInput, key: string | undefined, suffix = ""): string | Problem {
  if (input.id || key === undefined) return fullId(input.id ?? `t${randomText(21)}`, input.group);
  const id = readNewId(key && key + suffix);
  return id instanceof Refusal ? badField("Idempotency-Key", id.message) : fullId(id, input.group);
}

/** A task's way in: a draft that is valid in itself, admission to its queue, and the writer. */
export class TaskCreator {
  readonly #context: ApiContext;
  readonly #writer: TaskWriter;

  constructor(context: ApiContext) {
    this.#context = context;
    this.#writer = new TaskWriter(context.store);
  }

  async create(queue: string, input: TaskInput, origin: Origin): Promise<Created> {
    return this.#store(queue, await this.#draft(input, origin), origin.caller);
  }

  /** With `onlyIfFree` it replaces nothing. */
  async put(
    queue: string,
    id: string,
    input: Parameters<typeof toDraft>[2],
    origin: Origin,
    { onlyIfFree, ...conditions }: Pick<Draft, "ifVersions" | "by"> & { onlyIfFree: boolean },
  ): Promise<Created> {
    const draft = await toDraft(this.#context, id, input, origin);
    return this.#store(queue, draft, origin.caller, { replaces: !onlyIfFree, ...conditions }, onlyIfFree);
  }

  /** Each item succeeds or fails alone. Answers each one's id or problem, and what came of those with an id. */
  async createAll(queue: string, items: unknown[], origin: Origin, inTurn: InTurn, dryRun?: boolean) {
    const { admission, rates } = this.#context;
    const { count, refusal } = await rates.takeForItems(origin.caller, items.length);
    const drafts = await Promise.all(
      items.map((item, position) => {
        const input = position < count ? check(newTask, item) : (refusal as Problem);
        return input instanceof Problem ? input : this.#draft(input, origin, `:${position}`);
      }),
    );
    const valid = drafts.filter((draft): draft is Draft => !(draft instanceof Problem));
    const stored = await inTurn(() =>
      dryRun ? admission.rehearse(queue, valid, this.#writer) : this.#submit(queue, valid, origin.caller),
    );
    const results = stored.map((result) => {
      if (result instanceof Problem) return result;
      if (result.outcome === "created") return "created" as const;
      return result.outcome === "id-in-use" ? new Problem("id_in_use", ID_IN_USE) : ("duplicates" as const);
    });
    return { ids: drafts.map((draft) => (draft instanceof Problem ? draft : draft.id)), results };
  }

  #draft(input: TaskInput, origin: Origin, suffix?: string): Promise<Draft | Problem> | Draft | Problem {
    const id = idFor(input, origin.requestKey, suffix);
    return id instanceof Problem ? id : toDraft(this.#context, id, input, origin);
  }

  #submit(queue: string, drafts: Draft[], caller: Caller): Promise<(Stored | Problem)[]> {
    const hasWaiters = drafts.some(({ spec }) => spec.after);
    return hasWaiters
      ? this.#submitInRuns(queue, drafts, caller)
      : this.#context.admission.submit(queue, drafts, this.#writer, caller);
  }

  /** A task's members include those before it in its batch, so they are stored first. */
  async #submitInRuns(queue: string, drafts: Draft[], caller: Caller): Promise<(Stored | Problem)[]> {
    const { store, admission } = this.#context;
    const results: (Stored | Problem)[] = [];
    for (const run of inRuns(queue, store.keys.partitions.length, drafts)) {
      const { settled, replaced } = await this.#prepareWaiters(queue, run, caller);
      const stored = await admission.submit(
        queue,
        run.filter((draft) => !settled.has(draft)),
        this.#writer,
        caller,
      );
      results.push(...run.map((draft) => settled.get(draft) ?? (stored.shift() as Stored | Problem)));
      if (replaced?.after && (results.at(-1) as Stored).outcome === "replaced")
        await leaveWatches(store, queue, replaced);
      // A member that may not have been stored must not be passed over. The repeat of the request goes on from here.
      const unsure = results.slice(-run.length).find((result) => result instanceof Problem && result.status >= 429);
      if (unsure) return drafts.map((_, index) => results[index] ?? unsure);
    }
    return results;
  }

  /** Gives each its `waiting`. Answers the results of those that are not to be stored. A repeat needs no member to be there still. */
  async #prepareWaiters(queue: string, run: Draft[], caller: Caller) {
    const { admission, waits } = this.#context;
    const waiters = run.filter(({ spec }) => spec.after);
    const rehearsed = await admission.rehearse(queue, waiters, this.#writer);
    const settled = new Map<Draft, Stored | Problem>();
    const preparing = waiters.map(async (draft, index) => {
      const [name, after, found] = [
        { queue, id: draft.id },
        draft.spec.after as After,
        rehearsed[index] as Stored | Problem,
      ];
      const result = refuseAfter(caller, name, after) ?? found;
      if (result instanceof Problem || result.outcome !== "created") return settled.set(draft, result);
      const waiting = await waits.forNew(name, after, result.task).catch(asProblem);
      return waiting instanceof Problem ? settled.set(draft, waiting) : Object.assign(draft, { waiting });
    });
    await Promise.all(preparing);
    // Only a PUT replaces, and that comes alone.
    return { settled, replaced: (rehearsed[0] as Stored | undefined)?.task };
  }

  async #store(
    queue: string,
    draft: Draft | Problem,
    caller: Caller,
    more?: Partial<Draft>,
    onlyIfFree = false,
  ): Promise<Created> {
    const { store, waits } = this.#context;
    if (draft instanceof Problem) throw draft;
    const whole = Object.assign(draft, { wantsTask: true }, more);
    const [result] = (await this.#submit(queue, [whole], caller)) as [Stored | Problem];
    if (result instanceof Problem) throw result;
    const { outcome, task } = result;
    if (onlyIfFree && outcome !== "created") throw conflict(store, queue, task, "version_mismatch", NOT_FREE);
    if (outcome === "id-in-use") throw conflict(store, queue, task, "id_in_use", ID_IN_USE);
    if (outcome === "version-differs") throw conflict(store, queue, task, "version_mismatch", VERSION_MISMATCH);
    const cycle = outcome !== "created" && task?.waitsOn === "tasks" && (await waits.breakCycle(queue, task));
    if (cycle) throw cycle;
    if (task?.blockedUntilMs) await outlastHeldRequests(store);
    return result as Created;
  }
}
