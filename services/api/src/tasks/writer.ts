import { groupOf, type Queue, type Shard, shardKey } from "@belfry/shared/model";
import { coalesce } from "@belfry/shared/platform";
import {
  type Answer,
  type CreateOutcome,
  createTasks,
  type NewTask,
  SCRIPT_BYTES,
  SCRIPT_TASKS,
  type Store,
  sealHeaders,
} from "@belfry/shared/store";
import type { TurnedAway, Writer } from "../admission/admission.ts";
import { needsEndpoint } from "../admission/fit.ts";
import type { Draft } from "./draft.ts";

export type Stored = Answer<Exclude<CreateOutcome, TurnedAway["outcome"]>> & { queue?: Queue };

/** Stores drafts. Those that arrive together share scripts. */
export class TaskWriter implements Writer<Draft, Stored> {
  readonly #store: Store;
  readonly #create: (shard: Shard, task: NewTask) => Promise<Stored | TurnedAway>;
  readonly #compare: (shard: Shard, task: NewTask) => Promise<Answer<CreateOutcome>>;
  /** For each shard, the last script with grouped tasks of those that are leaving together. */
  readonly #lastSent = new Map<string, Promise<(Stored | TurnedAway)[]>>();

  constructor(store: Store) {
    this.#store = store;
    const batching = {
      keyOf: shardKey,
      maxItems: SCRIPT_TASKS,
      bytes: { max: SCRIPT_BYTES, of: (task: NewTask) => task.payload.length },
    };
    this.#create = coalesce({
      ...batching,
      run: (shard: Shard, tasks: NewTask[]) => this.#createInOrder(shard, tasks),
    });
    this.#compare = coalesce({
      ...batching,
      run: (shard: Shard, tasks: NewTask[]) => createTasks(store, shard, tasks),
    });
  }

  write(draft: Draft, queue: Queue, queueIsFull: boolean): Promise<Stored | TurnedAway> {
    // In place, because a copy of each draft would be a twentieth of a batch's cost.
    const task = draft as NewTask;
    task.queueVersion = queue.version;
    task.sealedSpec = sealHeaders(this.#store, queue, draft.spec);
    task.needsEndpoint = needsEndpoint(draft.spec, queue) || undefined;
    task.queueIsFull = queueIsFull || undefined;
    const stored = this.#create(this.#store.keys.shardOf(queue.name, draft.id), task);
    return task.wantsTask ? stored.then((answer) => Object.assign(answer, { queue })) : stored;
  }

  rehearse(draft: Draft, queue: Pick<Queue, "name" | "settings">): Promise<Stored | TurnedAway> {
    const task = { ...draft, isDryRun: true, queueVersion: 0, needsEndpoint: needsEndpoint(draft.spec, queue) };
    return this.#compare(this.#store.keys.shardOf(queue.name, draft.id), task) as Promise<Stored | TurnedAway>;
  }

  /**
   * A group's tasks keep the order of their request, which may take several scripts. So each of those waits for the one
   * before it, and is not run if that one failed or has to be sent again.
   */
  #createInOrder(shard: Shard, tasks: NewTask[]): Promise<(Stored | TurnedAway)[]> {
    const create = (): Promise<(Stored | TurnedAway)[]> =>
      createTasks(this.#store, shard, tasks, { needsCopy: true }) as Promise<(Stored | TurnedAway)[]>;
    if (tasks.every(({ id }) => groupOf(id) === undefined)) return create();
    const created =
      this.#lastSent.get(shardKey(shard))?.then((before) => {
        const refusal = before.find(({ outcome }) => outcome === "stale-queue" || outcome === "unknown-queue");
        return refusal ? tasks.map(() => refusal) : create();
      }) ?? create();
    if (this.#lastSent.size === 0) queueMicrotask(() => this.#lastSent.clear());
    this.#lastSent.set(shardKey(shard), created);
    return created;
  }
}
