import type { Shard, State, Task } from "@belfry/shared/model";
import { chunks, groupBy } from "@belfry/shared/platform";
import {
  type Answer,
  Bookmark,
  type Filter,
  findTasks,
  indexesFor,
  matches,
  type Position,
  SCRIPT_TASKS,
  type Store,
  type TaskRequest,
  withLinesFirst,
} from "@belfry/shared/store";
import { existingQueue } from "../tasks/problems.ts";

export interface Action {
  name: string;
  states: readonly State[];
  /** The outcome that counts. */
  done: string;
  /** `run` may leave such a task as it is, and then has no answer for it. */
  mayLeave?(task: Task): boolean;
  run(tasks: Task[], requestFor: (task: Task) => TaskRequest): Promise<Answer<string>[]>;
}

/** Below this, reading the same entries again on the next call is cheap, and cannot miss a task that came meanwhile. */
const BOOKMARK_AFTER_SKIPPED = 1000;

/** A script's worth at a time, so that deliveries get their turn in Redis in between. A partition's requests keep their order. */
export async function runInTurn(
  store: Store,
  queue: string,
  run: (shard: Shard, requests: TaskRequest[]) => Promise<Answer<string>[]>,
  requests: TaskRequest[],
) {
  const byPartition = groupBy(requests, ({ id }) => store.keys.shardOf(queue, id).partition);
  const placed = [...byPartition].flatMap(([partition, some]) => some.map((request) => ({ partition, request })));
  const answers: Answer<string>[] = [];
  for (const some of chunks(placed, SCRIPT_TASKS)) {
    const running = [...groupBy(some, ({ partition }) => partition)].map(([partition, part]) =>
      run(
        { queue, partition },
        part.map(({ request }) => request),
      ),
    );
    answers.push(...(await Promise.all(running)).flat());
  }
  return answers;
}

/** One bounded step of an action on the tasks that match. `running` counts those that it left, since they are in an attempt. */
export async function actOnMatches(
  store: Store,
  queue: string,
  given: Filter,
  action: Action,
  { limit, dryRun, by }: { limit: number; dryRun: boolean; by?: string },
): Promise<{ count: number; hasMore: boolean; running: number }> {
  await existingQueue(store, queue);
  const filter = { ...given, states: given.states ?? action.states };
  const narrowest = indexesFor(store, queue, filter);
  const indexes = action.name === "cancel" ? await withLinesFirst(store, queue, narrowest, filter.group) : narrowest;
  const bookmark = new Bookmark<Position & { hasActed?: boolean }>(store, [queue, action.name, filter, indexes.length]);
  const from = dryRun ? undefined : await bookmark.read();
  const isBusy = ({ inAttempt, state, blockedUntilMs = 0 }: Task): boolean =>
    inAttempt || (state === "scheduled" && blockedUntilMs > store.clock.nowMs());
  let running = 0;
  const { found, next, skipped } = await findTasks(store, {
    indexes,
    // A task in an attempt, or behind one that it replaced, stays as it is. If it counted, a caller could loop on it for ever.
    accepts(task) {
      const isMatch = matches(task, filter);
      if (isMatch && isBusy(task)) running++;
      return isMatch && !isBusy(task);
    },
    from,
    limit,
  });
  if (dryRun) return { count: found.length, hasMore: next !== undefined, running };

  // The script acts only on the version that was read, which vouches for its tags and times, and checks the state itself.
  const served = await action.run(
    found.map(({ task }) => task),
    ({ id, version }) => ({ id, by, ifVersions: [version] }),
  );
  const tally = (outcome: string): number => served.filter((one) => one.outcome === outcome).length;
  // A task that changed meanwhile may still match, so the next call reads the same stretch again.
  const changedMeanwhile = tally("version-differs") > 0;
  const hasActed = from?.hasActed || served.length > 0;
  const keepsPlace = from || served.length < found.length || skipped >= BOOKMARK_AFTER_SKIPPED;
  if (!changedMeanwhile && keepsPlace) await bookmark.write(next && { ...next, hasActed });
  // One may also have slipped behind the search, as when an attempt fails between the reading of two states. One that was left
  // as it is has another chance only if the others have changed, or a caller would go round for ever.
  const isOwed = (task: Task): boolean =>
    matches(task, filter) && !isBusy(task) && (hasActed || !action.mayLeave?.(task));
  const missedOne = async (): Promise<boolean> =>
    (await findTasks(store, { indexes, accepts: isOwed, limit: 1 })).found.length > 0;
  const hasMore = next !== undefined || changedMeanwhile || (await missedOne());
  return { count: tally(action.done), hasMore, running: running + tally("running") };
}
