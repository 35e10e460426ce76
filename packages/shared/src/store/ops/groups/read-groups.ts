import type { Endpoint, GroupSettings, PAUSE_REASONS, Queue } from "@belfry/shared/model";
import { SCRIPT_TASKS, type Store, shardScript } from "../../runtime/index.ts";
import { openEndpoint } from "../../secrets/endpoint.ts";
import { readQueue } from "../queues/document.ts";

/** Of scripts, for one page. */
const MAX_READS = 128;

export interface Group {
  name: string;
  unfinished: number;
  /** "paused" where somebody asked for it. */
  pause?: "paused" | (typeof PAUSE_REASONS)[number];
  /** Its own. */
  settings?: GroupSettings;
  endpoint?: Endpoint;
  /** Of those two. */
  stamp: string;
  /** Only a group with a breaker knows these. */
  failingSinceMs?: number;
  open?: { sinceMs: number; probeAtMs: number };
  /** The full id of the first of its tasks that are not running. */
  nextId?: string;
}

/** A step of one partition's scan, and the last name that has been taken from that step. */
export interface GroupPosition {
  partition: number;
  cursor: string;
  after?: string;
}

type Described = Omit<Group, "settings" | "endpoint"> & { own: string; sealed?: string };
type Scanned = { steps: { cursor: string; found: Described[] }[]; cursor: string };

const describe = shardScript<{ group: string }, Described>("read-groups");
const scan = shardScript<{ cursor: string; count: number }, Scanned>("read-groups");

async function toGroup(store: Store, queue: Queue, { own, sealed, ...group }: Described): Promise<Group> {
  const { concurrency, ordered, rate, breaker, pauseOnDead, hours, usedAtMs }: GroupSettings = JSON.parse(own || "{}");
  // The queue's first endpoint, and with it the key, may have come since the queue was read.
  const withKey = sealed && !queue.headerKey ? await readQueue(store, queue.name) : queue;
  return {
    ...group,
    settings: own ? { concurrency, ordered, rate, breaker, pauseOnDead, hours, usedAtMs } : undefined,
    endpoint: sealed ? (openEndpoint(withKey, group.name, sealed) ?? { secrets: [] }) : undefined,
  };
}

export async function readGroup(store: Store, queue: Queue, group: string): Promise<Group> {
  return toGroup(store, queue, await describe(store, store.keys.shardOf(queue.name, group), { group }));
}

const byName = (a: { name: string }, b: { name: string }): number => (a.name < b.name ? -1 : 1);

/** A page of the groups that have unfinished tasks or settings. Each page is sorted, and the pages are in no order. */
export async function listGroups(
  store: Store,
  queue: Queue,
  limit: number,
  from: GroupPosition = { partition: 0, cursor: "0" },
): Promise<{ groups: Group[]; next?: GroupPosition }> {
  const groups: Group[] = [];
  let position = from;
  for (let reads = 0; reads < MAX_READS && position.partition < store.keys.partitions.length; reads++) {
    const { partition, cursor } = position;
    const count = Math.min(limit + 1 - groups.length, SCRIPT_TASKS);
    const scanned = await scan(store, { queue: queue.name, partition }, { cursor, count });
    for (const [index, { cursor, found }] of scanned.steps.entries()) {
      let after = index === 0 ? position.after : undefined;
      for (const group of found.sort(byName)) {
        if (group.name <= (after ?? "") || !(group.unfinished > 0 || group.pause || group.own)) continue;
        if (groups.length === limit) return { groups: groups.sort(byName), next: { partition, cursor, after } };
        groups.push(await toGroup(store, queue, group));
        after = group.name;
      }
    }
    position = { partition: partition + Number(scanned.cursor === "0"), cursor: scanned.cursor };
  }
  const hasMore = position.partition < store.keys.partitions.length;
  return { groups: groups.sort(byName), next: hasMore ? position : undefined };
}
