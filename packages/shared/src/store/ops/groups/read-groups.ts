import type { GroupSettings } from "@belfry/shared/model";
import { SCRIPT_TASKS, type Store, shardScript } from "../../runtime/index.ts";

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

type Described = Omit<Group, "settings"> & { own: string };
type Scanned = { steps: { cursor: string; found: Described[] }[]; cursor: string };

const describe = shardScript<{ group: string }, Described>("read-groups");
const scan = shardScript<{ cursor: string; count: number }, Scanned>("read-groups");

function toGroup({ own, ...group }: Described): Group {
  const { concurrency, ordered, rate, hours }: GroupSettings = JSON.parse(own || "{}");
  return { ...group, settings: own ? { concurrency, ordered, rate, hours } : undefined };
}

export async function readGroup(store: Store, queue: string, group: string): Promise<Group> {
  return toGroup(await describe(store, store.keys.shardOf(queue, group), { group }));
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
    const count = Math.min(limit + 1 - groups.length, SCRIPT_TASKS);
    const scanned = await scan(store, { queue, partition }, { cursor, count });
    for (const [index, { cursor, found }] of scanned.steps.entries()) {
      let after = index === 0 ? position.after : undefined;
      for (const group of found.map(toGroup).sort(byName)) {
        if (group.name <= (after ?? "") || !(group.unfinished > 0 || group.isPaused || group.settings)) continue;
        if (groups.length === limit) return { groups: groups.sort(byName), next: { partition, cursor, after } };
        groups.push(group);
        after = group.name;
      }
    }
    position = { partition: partition + Number(scanned.cursor === "0"), cursor: scanned.cursor };
  }
  const hasMore = position.partition < store.keys.partitions.length;
  return { groups: groups.sort(byName), next: hasMore ? position : undefined };
}
