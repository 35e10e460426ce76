import { type After, memberIdsOf } from "@belfry/shared/model";

interface Item {
  id: string;
  tags: string[];
  spec: { after?: After };
}

/** Of the watches that a run may ask for at once, so that deliveries get their turn in Redis in between. */
const MOST_WATCHES = 2048;

/** Cuts one queue's tasks into runs, in their order. None waits for another of its run, so a run can be stored at once. */
export function inRuns<Some extends Item>(queue: string, partitions: number, items: Some[]): Some[][] {
  const runs: Some[][] = [];
  let [ids, tags, watches] = [new Set<string>(), new Set<string>(), 0];
  for (const item of items) {
    const { after } = item.spec;
    const isHere = after !== undefined && (after.queue ?? queue) === queue;
    const followsRun = isHere && (tags.has(after.tag ?? "") || memberIdsOf(after).some((id) => ids.has(id)));
    // The second of two with one id is compared with the first, which must then be stored.
    if (runs.length === 0 || followsRun || watches >= MOST_WATCHES || ids.has(item.id)) {
      [ids, tags, watches] = [new Set(), new Set(), 0];
      runs.push([]);
    }
    runs.at(-1)?.push(item);
    ids.add(item.id);
    for (const tag of item.tags) tags.add(tag);
    if (after) watches += after.ids?.length ?? partitions;
  }
  return runs;
}
