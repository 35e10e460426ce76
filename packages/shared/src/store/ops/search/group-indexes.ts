import { fullId, groupOf, type Task } from "@belfry/shared/model";
import { command, LINES, type Store, shardScript } from "../../runtime/index.ts";
import { findTasks } from "./find.ts";
import { type Index, lexIndex, merge, shareOfEach } from "./indexes.ts";

const readLine = shardScript<object, { member: string; id: string }[]>("page-line");
const readIds = shardScript<object, { raw: Buffer[][] }>("page-ids");

/** As Redis sorts. */
const compare = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** A group's waiting tasks, in the order in which they will start. */
export function lineIndex(store: Store, queue: string, group: string): Index {
  return {
    state: "scheduled",
    async read(place, count) {
      const after = place?.member.startsWith(fullId("", group)) ? place.member : undefined;
      const found = await readLine(store, store.keys.shardOf(queue, group), { group, count, after });
      const entries = found.map((entry) => ({ ...entry, queue, score: 0 }));
      return { entries: entries.filter(({ member }) => compare(member, after ?? "") > 0), done: found.length < count };
    },
  };
}

/** A group's tasks that wait for other tasks, and so are not in its line. */
export function waitersIndex(store: Store, queue: string, group: string): Index {
  const key = store.keys.ofShard(store.keys.shardOf(queue, group), "lines");
  const prefix = LINES.tasks.mark + fullId("", group);
  // An entry has its place, in digits, between the line's name and the full id.
  const idOf = (entry: string): string => entry.slice(entry.lastIndexOf(fullId("", group)));
  return { ...lexIndex(store, [key], prefix, (entry) => ({ queue, id: idOf(entry) })), state: "scheduled" };
}

/**
 * The same tasks, with those that wait in a line before the rest. Ending a group's next task lets the one behind it go,
 * so a cancel must take the line first.
 */
export async function withLinesFirst(store: Store, queue: string, indexes: Index[], group?: string): Promise<Index[]> {
  const keys = store.keys.shardsWith(queue, group).map((shard) => store.keys.ofShard(shard, "lined_up"));
  if (!(await Promise.all(keys.map((key) => command(store, "exists", key)))).includes(1)) return indexes;
  return [true, false].flatMap((isInLine) =>
    indexes.map((index) => ({ ...index, only: (task) => (task.waitsOn === "group") === isInLine })),
  );
}

/** The tasks of any group that have one of these ids, in one queue or in any. */
export function groupedIdIndex(store: Store, allIds: string[], onlyQueue = ""): Index {
  const sorted = [...new Set(allIds)].sort(compare);
  return {
    async read(place, wanted) {
      const after = place?.member ?? "";
      const ids = sorted.filter((id) => compare(`${id}\x01`, after) > 0);
      const count = shareOfEach(store.keys.partitions.length, wanted);
      const pages = await Promise.all(
        store.keys.shardsOf(onlyQueue).map(async (shard) => {
          // Most stores have never had a group, and need not be sent the ids.
          if (ids.length === 0 || !(await command(store, "exists", store.keys.ofShard(shard, "last_arrival"))))
            return [];
          return (await readIds(store, shard, { ids, count, after })).raw;
        }),
      );
      const items = pages.flat().map((page) => page.map((bytes) => ({ bytes, score: 0 })));
      const { entries, done } = merge(items, count, (member) => {
        const [id = "", queue = "", group] = member.split("\0");
        return { queue, id: fullId(id, group) };
      });
      // A task is in both of a partition's pages where a deleted queue had one of the same name.
      const isNew = (member: string, index: number): boolean => compare(member, entries[index - 1]?.member ?? "") > 0;
      return { entries: entries.filter(({ member }, at) => compare(member, after) > 0 && isNew(member, at)), done };
    },
  };
}

/** Up to `limit` of the groups that have a task with this id. */
export async function groupsWithTask(
  store: Store,
  queue: string,
  id: string,
  limit: number,
  accepts: (task: Task) => boolean = () => true,
): Promise<string[]> {
  const { found } = await findTasks(store, { indexes: [groupedIdIndex(store, [id], queue)], accepts, limit });
  return found.flatMap(({ task }) => groupOf(task.id) ?? []);
}
