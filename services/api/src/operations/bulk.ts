import type { Shard, State, Task } from "@belfry/shared/model";
import { chunks, groupBy } from "@belfry/shared/platform";
import {
  type Answer,
  Bookmark,
  type Filter,
  type Findings,
  findTasks,
  type Index,
  indexesFor,
  matches,
  type Position,
  SCRIPT_TASKS,
  type Store,
  type TaskRequest,
  withLinesFirst,
} from "@belfry/shared/store";
import type { Room } from "../admission/quota.ts";
import { existingQueue } from "../tasks/problems.ts";

export interface Action {
  name: string;
  states: readonly State[];
  /** The outcome that counts. */
  done: string;
  /** `run` may leave such a task as it is, and then has no answer for it. */
  mayLeave?(task: Task): boolean;
  /** It can never act on such a task, and counts it apart. */
  isGone?(task: Task): boolean;
  /** Its tasks soon match again. So it takes only those that had finished at its first call, and passes each once. */
  goesOnce?: boolean;
  /** Where it makes tasks unfinished again, and so must stay within the caller's quota. */
  admit?(tasks: number): Promise<Room>;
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

/** Of the matching tasks: those that it acted on, those that it left in an attempt, and those that it never could act on. */
export interface Step {
  count: number;
  running: number;
  gone: number;
  hasMore: boolean;
}

type Place = Position & { hasActed?: boolean; finishedTo?: number };

/** One bounded step of an action on the tasks that match. */
export async function actOnMatches(
  store: Store,
  queue: string,
  given: Filter,
  action: Action,
  { limit, dryRun, by }: { limit: number; dryRun: boolean; by?: string },
): Promise<Step> {
  await existingQueue(store, queue);
  const filter = { ...given, states: given.states ?? action.states };
  const indexesOf = async (): Promise<Index[]> => {
    const narrowest = indexesFor(store, queue, filter);
    return action.name === "cancel" ? withLinesFirst(store, queue, narrowest, filter.group) : narrowest;
  };
  let indexes = await indexesOf();
  const bookmark = new Bookmark<Place>(store, [queue, action.name, filter, indexes.length], action.goesOnce);
  const from = dryRun ? undefined : await bookmark.read();
  if (action.goesOnce) {
    filter.finishedTo = from?.finishedTo ?? Math.min(Math.floor(store.clock.nowMs()), given.finishedTo ?? Infinity);
    indexes = await indexesOf();
  }

  const isBusy = ({ inAttempt, state, blockedUntilMs = 0 }: Task): boolean =>
    inAttempt || (state === "scheduled" && blockedUntilMs > store.clock.nowMs());
  let running = 0;
  const findings = await findTasks(store, {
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
  const { found, next, served, gone } = await serve(findings, action, dryRun, by);
  if (dryRun) return { count: found.length - gone, hasMore: next !== undefined, running, gone };
  const tally = (outcome: string): number => served.filter((one) => one.outcome === outcome).length;

  // A task that changed meanwhile may still match, so the next call reads the same stretch again.
  const changedMeanwhile = tally("version-differs") > 0;
  const hasActed = from?.hasActed || served.length > 0;
  const place = changedMeanwhile ? (from ?? { stage: 0 }) : next;
  const keepsPlace =
    from || action.goesOnce || served.length < found.length || findings.skipped >= BOOKMARK_AFTER_SKIPPED;
  if (keepsPlace) await bookmark.write(place && { ...place, hasActed, finishedTo: filter.finishedTo });
  // One may also have slipped behind the search, as when an attempt fails between the reading of two states. One that was left
  // as it is has another chance only if the others have changed, or a caller would go round for ever.
  const isOwed = (task: Task): boolean =>
    matches(task, filter) && !isBusy(task) && (hasActed || !action.mayLeave?.(task));
  const missedOne = async (): Promise<boolean> =>
    (await findTasks(store, { indexes, accepts: isOwed, limit: 1 })).found.length > 0;
  const hasMore = place !== undefined || (!action.goesOnce && (await missedOne()));
  return { count: tally(action.done), hasMore, running: running + tally("running"), gone };
}

/** Acts on as many of the findings as the caller has room for. Answers those, and where the rest begin. */
async function serve(findings: Findings, action: Action, dryRun: boolean, by: string | undefined) {
  const usable = findings.found.filter(({ task }) => !action.isGone?.(task));
  const room = dryRun ? undefined : await action.admit?.(usable.length);
  const [taken, firstRefused] = room ? [usable.slice(0, room.count), usable[room.count]] : [usable];
  const found = firstRefused ? findings.found.slice(0, findings.found.indexOf(firstRefused)) : findings.found;
  const next = firstRefused ? found.at(-1)?.position : findings.next;
  let served: Answer<string>[] = [];
  try {
    if (firstRefused && !next) throw room?.refusal;
    // The script acts only on the version that was read, which vouches for its tags and times, and checks the state itself.
    const tasks = taken.map(({ task }) => task);
    if (!dryRun) served = await action.run(tasks, ({ id, version }) => ({ id, by, ifVersions: [version] }));
  } finally {
    room?.release(served.filter(({ outcome }) => outcome === action.done).length);
  }
  return { found, next, served, gone: found.length - taken.length };
}
