import { Problem, refuseNever, warmUpRule } from "@belfry/shared/input";
import { groupOf, placedNow, type Queue, type Schedule, type Shard, shardKey } from "@belfry/shared/model";
import { coalesce, inSlice, StoreUnavailable, sleep } from "@belfry/shared/platform";
import {
  adds,
  readGroup,
  readScheduleHeads,
  SCRIPT_BYTES,
  SCRIPT_TASKS,
  type ScheduleChange,
  type ScheduleOutcome,
  type Stamped,
  type Store,
  saveSchedules,
  sealHeaders,
} from "@belfry/shared/store";
import type { Writer } from "../admission/admission.ts";
import { needsEndpoint } from "../admission/fit.ts";
import { revise, type ScheduleDraft } from "./revise.ts";

type Edit = Omit<ScheduleChange, "id" | "ifStamp">;

export interface Edited {
  outcome: Exclude<ScheduleOutcome, "changed">;
  /** As it stands afterwards. */
  schedule?: Schedule;
}

function decidePut(old: Schedule | undefined, draft: ScheduleDraft, nowMs: number): ReturnType<typeof revise> {
  const schedule = revise(old, draft.schedule, nowMs);
  return old && schedule !== "unchanged" && draft.onlyIfFree
    ? new Problem("version_mismatch", "A different schedule has this id, and If-None-Match asks for none.")
    : schedule;
}

/** Changes schedules by reading, deciding and writing, again if somebody got in between. Calls that come together share scripts. */
export class ScheduleEditor implements Writer<ScheduleDraft, Edited> {
  readonly #store: Store;
  readonly #read: (shard: Shard, id: string) => Promise<Stamped | undefined>;
  readonly #save: (group: Shard & { adds: boolean }, change: ScheduleChange) => Promise<ScheduleOutcome>;
  /** The last edit of each schedule that has one in progress. They go in turn, so that a batch's last word stands. */
  readonly #inProgress = new Map<string, Promise<unknown>>();

  constructor(store: Store) {
    this.#store = store;
    this.#read = coalesce({
      keyOf: shardKey,
      maxItems: SCRIPT_TASKS,
      run: (shard: Shard, ids: string[]) => readScheduleHeads(store, shard, ids),
    });
    this.#save = coalesce({
      // Apart, so that a full Redis refuses only what adds to it.
      keyOf: (group: Shard & { adds: boolean }) => `${group.adds} ${shardKey(group)}`,
      maxItems: SCRIPT_TASKS,
      bytes: {
        max: SCRIPT_BYTES,
        of: ({ content, schedule }: ScheduleChange) => content?.payload.length ?? schedule?.largePayloadBytes ?? 0,
      },
      run: (shard: Shard, changes: ScheduleChange[]) => saveSchedules(store, shard, changes),
    });
  }

  /** It leaves a missing one missing. */
  async setPaused(queue: string, id: string, paused: true | undefined): Promise<void> {
    const edited = await this.edit(queue, id, (old, nowMs) => {
      if (!old || old.paused === paused) return {};
      return (old.paused && refuseNever(old)) || { schedule: placedNow({ ...old, paused }, nowMs) };
    });
    if (edited instanceof Problem) throw edited;
  }

  write(draft: ScheduleDraft, queue: Queue, queueIsFull: boolean): Promise<Edited | Problem> {
    return this.edit(queue.name, draft.schedule.id, (old, nowMs) => {
      const schedule = decidePut(old, draft, nowMs);
      if (schedule instanceof Problem) return schedule;
      const content = { ...draft, spec: sealHeaders(this.#store, queue, draft.spec) };
      return {
        queueVersion: queue.version,
        queueIsFull,
        needsEndpoint: needsEndpoint(draft.spec, queue),
        ...(schedule !== "unchanged" && { schedule, content }),
      };
    });
  }

  async rehearse(draft: ScheduleDraft, queue: Queue): Promise<Edited | Problem> {
    const { id } = draft.schedule;
    const group = needsEndpoint(draft.spec, queue) && (await readGroup(this.#store, queue, groupOf(id) as string));
    if (group && !group.endpoint?.target) return { outcome: "no-target" };
    const old = (await this.#read(this.#store.keys.shardOf(queue.name, id), id))?.schedule;
    if (old) await warmUpRule(old);
    const schedule = await inSlice(() => decidePut(old, draft, Math.floor(this.#store.clock.nowMs())));
    if (schedule instanceof Problem) return schedule;
    return { outcome: schedule === "unchanged" ? schedule : old ? "saved" : "created" };
  }

  edit(
    queue: string,
    id: string,
    decide: (old: Schedule | undefined, nowMs: number) => Edit | Problem,
  ): Promise<Edited | Problem> {
    const key = `${queue}/${id}`;
    const run = (): Promise<Edited | Problem> => this.#edit(this.#store.keys.shardOf(queue, id), id, decide);
    const edited: Promise<Edited | Problem> = (this.#inProgress.get(key)?.then(run) ?? run()).finally(() => {
      if (this.#inProgress.get(key) === edited) this.#inProgress.delete(key);
    });
    this.#inProgress.set(key, edited);
    return edited;
  }

  /** False when there is no such schedule, or it no longer has `ifTag`. */
  async remove(queue: string, id: string, ifTag?: string): Promise<boolean> {
    return (
      (await this.#save({ ...this.#store.keys.shardOf(queue, id), adds: false }, { id, ifTag, removes: true })) ===
      "saved"
    );
  }

  async #edit(shard: Shard, id: string, decide: Parameters<ScheduleEditor["edit"]>[2]): Promise<Edited | Problem> {
    for (let tries = 0; tries < 30; tries++) {
      const old = await this.#read(shard, id);
      if (old) await warmUpRule(old.schedule);
      const edit = await inSlice(() => decide(old?.schedule, Math.floor(this.#store.clock.nowMs())));
      if (edit instanceof Problem) return edit;
      const change = { ...edit, id, ifStamp: old?.stamp ?? "" };
      const outcome = await this.#save({ ...shard, adds: adds(change) }, change);
      if (outcome !== "changed") return { outcome, schedule: edit.schedule ?? old?.schedule };
      await sleep(Math.random() * 5 * tries);
    }
    throw new StoreUnavailable("the schedule keeps changing");
  }
}
