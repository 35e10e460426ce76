import { metaScript, readList, type Store } from "../../runtime/index.ts";

const moveKey = metaScript<void>("move-key", { acknowledges: true });
const pauseAll = metaScript<void>("pause-all", { acknowledges: true });
const unpark = metaScript<{ queue: string }, number | false>("unpark", { acknowledges: true });
const mergeTimers = metaScript<void>("merge-timers", { acknowledges: true });

type Moves = Record<string, string>;

/** Releases 0.1.0 and 0.2.0 read no fence. So a step moves the keys that they read before they write, from old names to new. */
async function shutOut(store: Store, inPartitions: Moves, inMeta: Moves): Promise<void> {
  const move = (moves: Moves, keyOf: (name: string) => string): Promise<void>[] =>
    Object.entries(moves).map(([old, now]) => moveKey(store, undefined, (name) => keyOf(name === "old" ? old : now)));
  const { keys } = store;
  await Promise.all([
    ...keys.partitions.flatMap((partition) => move(inPartitions, (name) => keys.ofPartition(partition, name))),
    ...move(inMeta, (name) => keys.meta(name)),
  ]);
}

async function toFormat2(store: Store): Promise<void> {
  await shutOut(store, { settings: "queue_settings" }, { last_version: "last_queue_version", api_keys: "scoped_keys" });
  await pauseAll(store);
}

async function toFormat3(store: Store): Promise<void> {
  const inMeta = { last_queue_version: "queue_version", scoped_keys: "access_keys", pause: "pause_of_all" };
  await shutOut(store, { queue_settings: "queue_copies", heads: "timers" }, inMeta);
  async function convert(partition: number): Promise<void> {
    const keyOf = (name: string): string => store.keys.ofPartition(partition, name);
    for (const queue of await readList(store, "hkeys", keyOf("parking"))) {
      const inShard = (name: string): string => keyOf(`q:${queue}/${name}`);
      const own: Record<string, string> = {
        due: inShard("due"),
        parked: inShard("parked"),
        host_lines: inShard("lines"),
      };
      while (await unpark(store, { queue }, (name) => own[name] ?? keyOf(name)));
    }
    await mergeTimers(store, undefined, keyOf);
  }
  await Promise.all(store.keys.partitions.map(convert));
}

/**
 * Each brings a store from the format before it, and rewrites no task. A step may be cut short anywhere. It may run in several
 * processes at once, and in a slow one after the others have begun to use the store. A new store is an empty one that has had them all.
 */
export const STEPS = [
  { to: 2, take: toFormat2 },
  { to: 3, take: toFormat3 },
];
