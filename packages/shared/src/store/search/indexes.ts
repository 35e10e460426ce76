import { fullId, type Shard, type State, type Task } from "@belfry/shared/model";
import { loadScript, runOnShard } from "../lib/script.ts";
import { queueNames } from "../queues/document.ts";
import type { Store } from "../store.ts";
import type { TaskName } from "../tasks/read.ts";

const pageScript = loadScript(new URL("./page.lua", import.meta.url), { acknowledges: false });

/** A place in an index. It stays good when its entry is removed. */
export interface Place {
  score: number;
  member: string;
}

export interface Entry extends TaskName, Place {}

export interface Index {
  /** The state of every task in it, where they share one. */
  state?: State;
  /** It stands for only those of its tasks that pass this. */
  only?(task: Task): boolean;
  /** About `count` entries after `after`, in order. At least one, unless it is `done`. */
  read(after: Place | undefined, count: number): Promise<{ entries: Entry[]; done: boolean }>;
}

export interface Bounds {
  fromMs?: number;
  toMs?: number;
}

/** Waiting tasks by due time, running ones by the end of their lease, and the rest by finish time. */
export function stateIndex(
  store: Store,
  queue: string,
  state: State,
  { fromMs = 0, toMs }: Bounds,
  group?: string,
): Index {
  const shards = shardsWith(store, queue, group);
  const byRunAt = state === "scheduled";
  const sets = byRunAt ? ["due", "claimed", "parked", "lined_up"] : [state];
  return {
    state,
    async read(after, wanted) {
      const count = shareOfEach(shards.length, wanted);
      const input = { sets, count, from: fromMs, to: toMs, after: after?.score, byRunAt };
      const replies = await Promise.all(
        shards.map((shard) => runOnShard<Buffer[][]>(store, pageScript, shard, input, [after?.member ?? ""])),
      );
      const pages = replies.flat().map((flat) =>
        Array.from({ length: flat.length / 2 }, (_, n) => ({
          bytes: flat[2 * n] as Buffer,
          score: Number(flat[2 * n + 1]),
        })),
      );
      return merge(pages, count, (id) => ({ queue, id }));
    },
  };
}

/** Tasks with a tag, by queue and id. */
export function tagIndex(store: Store, tag: string, onlyQueue?: string, group?: string): Index {
  const keys = shardsWith(store, onlyQueue ?? "", group).map((shard) => store.keys.ofShard(shard, "tags"));
  const prefix = onlyQueue === undefined ? `${tag}\0` : `${tag}\0${onlyQueue}\0${fullId("", group)}`;
  return lexIndex(store, keys, prefix, (member) => {
    const [, queue = "", id = ""] = member.split("\0");
    return { queue, id };
  });
}

/** The members that begin with `prefix`, which ends in a separator, from one lexicographic set in each partition. */
export function lexIndex(store: Store, keys: string[], prefix: string, name: (member: string) => TaskName): Index {
  return {
    async read(after, wanted) {
      const count = shareOfEach(keys.length, wanted);
      const from = after?.member.startsWith(prefix) ? `(${after.member}` : `[${prefix}`;
      const to = `(${prefix.slice(0, -1)}${String.fromCharCode(prefix.charCodeAt(prefix.length - 1) + 1)}`;
      const range = [from, to, "BYLEX", "LIMIT", 0, count];
      const pages = await Promise.all(
        keys.map(async (key) =>
          ((await store.redis.command(key, "zrange", key, ...range)) as Buffer[]).map((bytes) => ({ bytes, score: 0 })),
        ),
      );
      return merge(pages, count, name);
    },
  };
}

/** The given ids, in the given order. */
export function idIndex(queue: string, ids: string[]): Index {
  const all = [...new Set(ids)].map((id, score) => ({ queue, id, score, member: "" }));
  return {
    async read(after, count) {
      const from = after ? after.score + 1 : 0;
      return { entries: all.slice(from, from + count), done: from + count >= all.length };
    },
  };
}

/** One id in every queue, by the queue's name. */
export function everyQueueIndex(store: Store, id: string): Index {
  return {
    async read(after, wanted) {
      // Few queues will have the id, so asking for only as many as are wanted would take a round trip each.
      const count = Math.max(wanted, 1000);
      const names = await queueNames(store, after?.member, count);
      return { entries: names.map((queue) => ({ queue, id, score: 0, member: queue })), done: names.length < count };
    },
  };
}

/** Those that may hold the queue's tasks, or one group's. */
export function shardsWith({ keys }: Store, queue: string, group?: string): Shard[] {
  return group === undefined ? keys.shardsOf(queue) : [keys.shardOf(queue, group)];
}

/** Ids spread evenly, so a little more than an even share from each partition usually fills a page. */
export function shareOfEach(partitions: number, wanted: number): number {
  const even = wanted / partitions;
  return Math.ceil(even + 3 * Math.sqrt(even)) + 2;
}

interface Item {
  score: number;
  bytes: Buffer;
}

/** Merges sorted pages, only as far as the earliest end of a full one: its partition may have more right after it. */
export function merge(
  pages: Item[][],
  fullLength: number,
  name: (member: string) => TaskName,
): { entries: Entry[]; done: boolean } {
  const compare = (a: Item, b: Item): number => a.score - b.score || a.bytes.compare(b.bytes);
  const [horizon] = pages.flatMap((page) => page[fullLength - 1] ?? []).sort(compare);
  const items = pages.flat().filter((item) => !horizon || compare(item, horizon) <= 0);
  const entries = items.sort(compare).map(({ score, bytes }) => {
    const member = bytes.toString();
    return { ...name(member), score, member };
  });
  return { entries, done: !horizon };
}
