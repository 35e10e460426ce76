import type { GroupSettings } from "@belfry/shared/model";
import { loadScript, runOnShard } from "../lib/script.ts";
import type { Store } from "../store.ts";

const script = loadScript(new URL("./read-groups.lua", import.meta.url), { acknowledges: false });

/** The most groups that one script describes, but for those that share its last step. */
const GROUPS_PER_READ = 256;
/** Of scripts, for one page. */
const MAX_READS = 128;

export interface Group {
  name: string;
  unfinished: number;
  isPaused: boolean;
  /** Its own. */
  settings?: GroupSettings;
  /** The full id of the first of its tasks that are not running. */
  nextId?: string;
}

/** A step of one partition's scan, and the last name that has been taken from that step. */
export interface GroupPosition {
  partition: number;
  cursor: string;
  after?: string;
}

type Described = [name: Buffer, unfinished: number, isPaused: 1 | null, own: Buffer, nextId: Buffer | null];
type Scanned = [steps: [cursor: Buffer, found: Described[]][], cursor: Buffer];

function toGroup([name, unfinished, isPaused, own, nextId]: Described): Group {
  const { concurrency, ordered, rate }: GroupSettings = own.length > 0 ? JSON.parse(String(own)) : {};
  return {
    name: String(name),
    unfinished,
    isPaused: Boolean(isPaused),
    settings: own.length > 0 ? { concurrency, ordered, rate } : undefined,
    nextId: nextId?.toString(),
  };
}

export async function readGroup(store: Store, queue: string, group: string): Promise<Group> {
  return toGroup(await runOnShard<Described>(store, script, store.keys.shardOf(queue, group), { group }));
}

const byName = (a: Group, b: Group): number => (a.name < b.name ? -1 : 1);

/** A page of the groups that have unfinished tasks or settings. Each page is sorted, and the pages are in no order. */
export async function listGroups(
  store: Store,
  queue: string,
  limit: number,
  from: GroupPosition = { partition: 0, cursor: "0" },
): Promise<{ groups: Group[]; next?: GroupPosition }> {
  const groups: Group[] = [];
  let position = from;
  for (let reads = 0; reads < MAX_READS && position.partition < store.keys.partitions.length; reads++) {
    const { partition, cursor } = position;
    const count = Math.min(limit + 1 - groups.length, GROUPS_PER_READ);
    const [steps, nextCursor] = await runOnShard<Scanned>(store, script, { queue, partition }, { cursor, count });
    for (const [index, [stepCursor, found]] of steps.entries()) {
      let after = index === 0 ? position.after : undefined;
      for (const group of found.map(toGroup).sort(byName)) {
        if (group.name <= (after ?? "") || !(group.unfinished > 0 || group.isPaused || group.settings)) continue;
        if (groups.length === limit)
          return { groups: groups.sort(byName), next: { partition, cursor: String(stepCursor), after } };
        groups.push(group);
        after = group.name;
      }
    }
    const isDone = String(nextCursor) === "0";
    position = { partition: partition + Number(isDone), cursor: String(nextCursor) };
  }
  return {
    groups: groups.sort(byName),
    next: position.partition < store.keys.partitions.length ? position : undefined,
  };
}
