import { type After, durationMs, limits, memberIdsOf, type Shard, shardKey, type Waiting } from "@belfry/shared/model";
import { coalesce, randomText, StoreUnavailable } from "@belfry/shared/platform";
import { GATHER_WITHIN_MS, SCRIPT_TASKS, type Store, sharedScript, TOKEN_LENGTH } from "../../runtime/index.ts";
import { stepOf } from "../dispatch/pace.ts";
import type { TaskName } from "../tasks/read.ts";
import { encodeWaiter } from "./waiters.ts";

export type Ending = Pick<Waiting, "failed" | "failedIds" | "endedAtMs">;

type Watched =
  | ({ outcome: "ended" } & Ending)
  | { outcome: "watching"; watchId: string; failedIds?: string[] }
  | { outcome: "missing" | "too-many" };
type Reply = Watched | { outcome: "gathering"; watchId?: string; isPrivate?: boolean };

/** What a script needs to have a task wait: see waiter.lua. */
export interface NewWaiting extends Waiting {
  always?: true;
  delayMs?: number;
  deadLetterTopic: boolean;
}

const run = sharedScript<object, Reply[]>("watch", { acknowledges: true });

/** Puts watches on the members of tasks that are about to be stored. Calls that come together share scripts. */
export class Watcher {
  readonly #store: Store;
  readonly #deadLetterTopic: boolean;
  readonly #ask: (shard: Shard, request: object) => Promise<Reply>;

  constructor(store: Store, deadLetterTopic: boolean) {
    this.#store = store;
    this.#deadLetterTopic = deadLetterTopic;
    this.#ask = coalesce({
      keyOf: shardKey,
      maxItems: SCRIPT_TASKS,
      run: (shard: Shard, requests: object[]) =>
        run(store, shard, { requests, step: stepOf(store) }, requests.length + stepOf(store)),
    });
  }

  /** Also answers the ids that are not stored, and whether a member is in too many watches. `acceptedAtMs` is that of a task which is being redriven. */
  async watch(
    waiter: TaskName,
    after: After,
    acceptedAtMs?: number,
  ): Promise<{ waiting: NewWaiting; missing: string[]; isCrowded: boolean }> {
    const { keys, clock } = this.#store;
    const [nonce, untilMs] = [randomText(TOKEN_LENGTH), Math.ceil(clock.nowMs()) + GATHER_WITHIN_MS];
    const { queue = waiter.queue, tag, always, delay } = after;
    const request = { waiter: encodeWaiter({ ...waiter, nonce, untilMs }), always, acceptedAtMs };
    const ownId = queue === waiter.queue ? waiter.id : undefined;
    const parts: { shard: Shard; id?: string; tag?: string; ownId?: string }[] = [
      ...memberIdsOf(after).map((id) => ({ shard: keys.shardOf(queue, id), id })),
      ...(tag === undefined ? [] : keys.shardsOf(queue).map((shard) => ({ shard, tag, ownId }))),
    ];
    const replies = await Promise.all(
      parts.map(({ shard, ...source }) => this.#watchIn(shard, { ...request, ...source }, untilMs)),
    );
    const ended = replies.filter((reply) => reply.outcome === "ended");
    const failedIds = replies
      .flatMap((reply) => ("failedIds" in reply && reply.failedIds) || [])
      .slice(0, limits.afterIds);
    const pending = replies.flatMap((reply, at) =>
      reply.outcome === "watching" ? [[reply.watchId, parts[at]?.shard.partition]] : [],
    );
    const waiting = {
      nonce,
      untilMs,
      always,
      delayMs: delay && durationMs(delay),
      deadLetterTopic: this.#deadLetterTopic,
      pending: Object.fromEntries(pending),
      failed: ended.reduce((sum, { failed }) => sum + failed, 0),
      failedIds: failedIds.length > 0 ? failedIds : undefined,
      endedAtMs: Math.max(0, ...ended.map(({ endedAtMs }) => endedAtMs)),
    };
    const isCrowded = replies.some(({ outcome }) => outcome === "too-many");
    return {
      waiting,
      isCrowded,
      missing: parts.flatMap(({ id }, at) => (id && replies[at]?.outcome === "missing" ? id : [])),
    };
  }

  async #watchIn(shard: Shard, request: object, untilMs: number): Promise<Watched> {
    for (let progress = {}; this.#store.clock.nowMs() < untilMs; ) {
      const reply = await this.#ask(shard, { ...request, ...progress, newWatchId: randomText(TOKEN_LENGTH) });
      if (reply.outcome !== "gathering") return reply;
      progress = reply;
    }
    throw new StoreUnavailable("the tasks with that tag could not be gone through within two minutes");
  }
}
