import { type Hold, type Queue, type Shard, shardKey } from "@belfry/shared/model";
import { coalesce } from "@belfry/shared/platform";
import {
  type Answer,
  type CreateOutcome,
  createTasks,
  type NewTask,
  SCRIPT_BYTES,
  SCRIPT_TASKS,
  type Store,
} from "@belfry/shared/store";
import type { TurnedAway, Writer } from "../admission/admission.ts";
import type { Draft } from "./draft.ts";

export type Stored = Answer<Exclude<CreateOutcome, TurnedAway["outcome"]>> & { hold?: Hold };

/** Stores drafts. Those that arrive together share scripts. */
export class TaskWriter implements Writer<Draft, Stored> {
  readonly #store: Store;
  readonly #create: (shard: Shard, task: NewTask) => Promise<Stored | TurnedAway>;

  constructor(store: Store) {
    this.#store = store;
    this.#create = coalesce({
      keyOf: shardKey,
      maxItems: SCRIPT_TASKS,
      bytes: { max: SCRIPT_BYTES, of: (task: NewTask) => task.payload.length },
      run: (shard: Shard, tasks: NewTask[]) =>
        createTasks(store, shard, tasks, { needsCopy: true }) as Promise<(Stored | TurnedAway)[]>,
    });
  }

  write(draft: Draft, queue: Queue, queueIsFull: boolean): Promise<Stored | TurnedAway> {
    // In place, because a copy of each draft would be a twentieth of a batch's cost.
    const task = draft as NewTask;
    task.queueVersion = queue.version;
    task.queueIsFull = queueIsFull || undefined;
    const stored = this.#create(this.#store.keys.shardOf(queue.name, draft.id), task);
    return queue.paused ? stored.then((answer) => ({ ...answer, hold: "paused" })) : stored;
  }
}
