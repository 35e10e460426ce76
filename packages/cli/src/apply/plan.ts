import { type Belfry, BelfryError, type Explanation, type QueueClient, type Schedule } from "@belfry/client";
import { changedPaths, fullId } from "@belfry/shared/model";
import { chunks } from "@belfry/shared/platform";
import type { SettingsFile } from "./file.ts";
import { mistakeIn, type WantedGroup, type WantedQueue, type WantedSchedule } from "./wanted.ts";

const AT_ONCE = 16;

/** What is to happen to one queue, group or schedule. */
export interface Step {
  action: "create" | "update" | "delete";
  queue: string;
  schedule?: string;
  group?: string;
  /** The paths of the fields that differ. */
  changed: string[];
  /** Where the file has it, and how the api shows it now. */
  path?: string[];
  before?: object;
  explanation?: Explanation;
  run(): Promise<unknown>;
}

const orNone = (error: unknown): undefined => {
  if (error instanceof BelfryError && error.status === 404) return undefined;
  throw error;
};

/** A pause comes before the other changes, and a resume after them. So nothing runs on settings that were meant to wait. */
function stepFor(
  { path, paused }: WantedQueue | WantedGroup | WantedSchedule,
  before: { paused: boolean } | undefined,
  changed: string[],
  act: Record<"put" | "pause" | "resume", () => Promise<unknown>>,
): Omit<Step, "queue"> | undefined {
  const flips = paused !== undefined && paused !== (before?.paused ?? false);
  if (before && changed.length === 0 && !flips) return undefined;
  async function run(): Promise<void> {
    if (!before) await act.put();
    if (flips && paused) await act.pause();
    if (before && changed.length > 0) await act.put();
    if (flips && !paused) await act.resume();
  }
  return { action: before ? "update" : "create", changed: flips ? [...changed, "paused"] : changed, path, before, run };
}

async function planSchedule(belfry: Belfry, { schedules }: QueueClient, wanted: WantedSchedule) {
  const { id, group, settings } = wanted;
  const changed = await schedules.compare(id, settings, { group });
  const step = stepFor(wanted, await schedules.get(id, { group }).catch(orNone), changed, {
    put: () => schedules.put(id, settings, { group }),
    pause: () => schedules.pause(id, { group }),
    resume: () => schedules.resume(id, { group }),
  });
  if (!step) return undefined;
  const { cron, dialect, every, rrule, timezone, startAt } = settings;
  // A rule that never fires has no preview. The comparison has passed it, so the schedule is paused.
  const explanation = await belfry
    .explainSchedule({ cron, dialect, every, rrule, timezone, startAt, count: 1 })
    .catch((error) => (error.status === 400 ? undefined : Promise.reject(error)));
  return { ...step, schedule: id, group, explanation };
}

/** Where its queue is yet to be made or changed, the api may refuse it now and take it then. */
async function planGroup(file: SettingsFile, { groups }: QueueClient, wanted: WantedGroup, isQueueReady: boolean) {
  const { name, settings } = wanted;
  const changed = await groups
    .compare(name, settings)
    .catch((error) => (isQueueReady || error.status > 404 ? Promise.reject(error) : changedPaths({}, settings)));
  const before = await groups.get(name).catch(orNone);
  if (before?.target && !settings.target)
    throw file.mistake(
      wanted.path,
      `The file leaves out the target of the endpoint ${name}, which would erase its secrets too. Keep it, or run belfry groups reset first`,
    );
  const step = stepFor(wanted, before, changed, {
    put: () => groups.put(name, settings),
    pause: () => groups.pause(name),
    resume: () => groups.resume(name),
  });
  return step && { ...step, group: name };
}

async function* planPruning({ schedules }: QueueClient, wanted: WantedQueue) {
  const kept = new Set(wanted.schedules.map(({ id, group }) => fullId(id, group)));
  const toStep = ({ id, group }: Schedule): Omit<Step, "queue"> => {
    return {
      action: "delete",
      schedule: id,
      group,
      changed: [],
      run: () => schedules.delete(id, { group }).catch(orNone),
    };
  };
  for await (const stored of schedules.list()) if (!kept.has(fullId(stored.id, stored.group))) yield toStep(stored);
}

/** Has the api check and compare everything, and changes nothing. */
export async function plan(
  belfry: Belfry,
  file: SettingsFile,
  queues: WantedQueue[],
  prunes: boolean,
): Promise<Step[]> {
  const blame = (path: string[]) => (error: unknown) => {
    throw error instanceof BelfryError && [400, 409, 413].includes(error.status) ? mistakeIn(file, path, error) : error;
  };
  const steps: Step[] = [];
  for (const wanted of queues) {
    const queue = belfry.queue(wanted.name);
    const add = (step?: Omit<Step, "queue">): unknown => step && steps.push({ ...step, queue: wanted.name });
    const changed = await queue.compare(wanted.settings).catch(blame(wanted.path));
    const before = await queue.get().catch(orNone);
    add(
      stepFor(wanted, before, changed, {
        put: () => queue.put(wanted.settings),
        pause: () => queue.pause(),
        resume: () => queue.resume(),
      }),
    );
    const isQueueReady = before !== undefined && !changed.some((path) => /^(allowedTargets|perGroup|pull)/.test(path));
    for (const one of wanted.groups) {
      const step = await planGroup(file, queue, one, isQueueReady).catch(blame(one.path));
      add(step && { ...step, run: () => step.run().catch(blame(one.path)) });
    }
    // First, so that a schedule which was renamed is never there twice.
    if (prunes && before) for await (const step of planPruning(queue, wanted)) add(step);
    for (const some of chunks(wanted.schedules, AT_ONCE))
      for (const step of await Promise.all(some.map((one) => planSchedule(belfry, queue, one).catch(blame(one.path)))))
        add(step);
  }
  return steps;
}
