// Finished tasks, newest first.
import { fullId, type State } from "@belfry/shared/model";
import { chunks, StoreUnavailable } from "@belfry/shared/platform";
import { type Store, shardScript } from "../../runtime/index.ts";
import { type Bounds, type Index, merge, shareOfEach } from "./indexes.ts";

const readLog = shardScript<object, { idAt: number; raw: Buffer[][] } | false>("page-log");
const readBack = shardScript<object, { raw: Buffer[][] }>("page-back");

/** The latest time that a log can hold. */
const LATEST_MS = 1e13 - 1;
/** A million finished tasks in one shard. */
const MOST_STEPS = 4000;

export function groupLogIndex(store: Store, queue: string, group: string, states: State[], bounds: Bounds): Index {
  const shard = store.keys.shardOf(queue, group);
  return {
    async read(after, count) {
      const input = { group, states, count, after: after?.member, from: bounds.fromMs, to: bounds.toMs };
      for (let steps = 0; steps < MOST_STEPS; steps++) {
        const reply = await readLog(store, shard, input);
        if (!reply) continue;
        const pages = reply.raw.map((page) => page.map((bytes) => ({ bytes, score: 0 })));
        return merge(pages, count, (member) => ({ queue, id: fullId(member.slice(reply.idAt - 1), group) }));
      }
      throw new StoreUnavailable("the group's log is still being made");
    },
  };
}

export function queueLogIndex(store: Store, queue: string, states: State[], bounds: Bounds): Index {
  const shards = store.keys.shardsOf(queue);
  return {
    async read(after, wanted) {
      const count = shareOfEach(shards.length, wanted);
      const range = { from: bounds.fromMs ?? 0, to: after?.score ?? bounds.toMs ?? LATEST_MS };
      const input = { ...range, states, count, hasMember: after !== undefined };
      const replies = await Promise.all(shards.map((shard) => readBack(store, shard, input, [after?.member ?? ""])));
      const pages = replies.flatMap(({ raw }) =>
        raw.map((flat) => chunks(flat, 2).map(([bytes, score]) => ({ bytes: bytes as Buffer, score: Number(score) }))),
      );
      return merge(pages, count, (id) => ({ queue, id }), -1);
    },
  };
}
