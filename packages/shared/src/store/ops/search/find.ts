import type { Task } from "@belfry/shared/model";
import type { Store } from "../../runtime/index.ts";
import { readRecords } from "../tasks/read.ts";
import type { Index, Place } from "./indexes.ts";

/** Which of a search's indexes, and how far into it. */
export interface Position {
  stage: number;
  after?: Place;
}

export interface Found {
  queue: string;
  /** Without its payload, if that is large. */
  task: Task;
  /** A search from here continues after this task. */
  position: Position;
}

export interface Search {
  indexes: Index[];
  accepts(task: Task, queue: string): boolean;
  from?: Position;
  limit: number;
}

export interface Findings {
  found: Found[];
  /** Absent when there is no more. */
  next?: Position;
  /** Entries that were read and did not match. */
  skipped: number;
}

const MAX_SKIPPED = 5000;
const MAX_READS = 64;
const ENTRIES_PER_READ = 1000;

const isIn = ({ state, only }: Index, task: Task): boolean =>
  (state ?? task.state) === task.state && (only?.(task) ?? true);

/** One bounded step of a search. It may find nothing and still have more to look at. */
export async function findTasks(store: Store, { indexes, accepts, from, limit }: Search): Promise<Findings> {
  const found: Found[] = [];
  let position = from ?? { stage: 0 };
  let skipped = 0;
  for (let reads = 0; reads < MAX_READS && skipped < MAX_SKIPPED; reads++) {
    const { stage } = position;
    const index = indexes[stage];
    if (!index) break;
    // One more than the limit shows whether this is the last page. The more is skipped, the larger the reads.
    const wanted = Math.min(limit + 1 - found.length + skipped, ENTRIES_PER_READ);
    const { entries, done } = await index.read(position.after, wanted);
    const tasks = await readRecords(store, entries);
    for (const [at, { queue, score, member }] of entries.entries()) {
      const task = tasks[at];
      const isMatch = task && isIn(index, task) && accepts(task, queue);
      if (isMatch && found.length === limit) return { found, next: position, skipped };
      position = { stage, after: { score, member } };
      if (isMatch) found.push({ queue, task, position });
      else skipped++;
    }
    if (done) position = { stage: stage + 1 };
  }
  return { found, next: position.stage < indexes.length ? position : undefined, skipped };
}
