import { fullId, type State, type Task } from "@belfry/shared/model";
import { chunks } from "@belfry/shared/platform";
import { command, type Store, shardScript } from "../../runtime/index.ts";
import { queueNames } from "../queues/document.ts";
import type { TaskName } from "../tasks/read.ts";

const readPages = shardScript<object, { raw: Buffer[][] }>("page");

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
export function stateIndex(store: Store, queue: string, state: State, bounds: Bounds, group?: string): Index {
  const shards = store.keys.shardsWith(queue, group);
  const range = { state, from: bounds.fromMs ?? 0, to: bounds.toMs };
  return {
    state,
    async read(after, wanted) {
      const count = shareOfEach(shards.length, wanted);
      const input = { ...range, count, after: after?.score };
      const replies = await Promise.all(shards.map((shard) => readPages(store, shard, input, [after?.member ?? ""])));
      const toItem = ([bytes, score]: Buffer[]): Item => ({ bytes: bytes as Buffer, score: Number(score) });
      const pages = replies.flatMap(({ raw }) => raw.map((flat) => chunks(flat, 2).map(toItem)));
      return merge(pages, count, (id) => ({ queue, id }));
    },
  };
}

/** Tasks with a tag, by queue and id. */
export function tagIndex(store: Store, tag: string, onlyQueue?: string, group?: string): Index {
  const keys = store.keys.shardsWith(onlyQueue ?? "", group).map((shard) => store.keys.ofShard(shard, "tags"));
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
      const lists = await Promise.all(keys.map((key) => command<Buffer[]>(store, "zrange", key, ...range)));
      const pages = lists.map((list) => list.map((bytes) => ({ bytes, score: 0 })));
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
  direction: 1 | -1 = 1,
): { entries: Entry[]; done: boolean } {
  const compare = (a: Item, b: Item): number => direction * (a.score - b.score || a.bytes.compare(b.bytes));
  const [horizon] = pages.flatMap((page) => page[fullLength - 1] ?? []).sort(compare);
  const items = pages.flat().filter((item) => !horizon || compare(item, horizon) <= 0);
  const entries = items.sort(compare).map(({ score, bytes }) => {
    const member = bytes.toString();
    return { ...name(member), score, member };
  });
  return { entries, done: !horizon };
}
