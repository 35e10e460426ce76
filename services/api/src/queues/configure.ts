import { type GivenSettings, mergeSettings, Problem } from "@belfry/shared/input";
import { changedPaths, limits, type QueueSettings, TARGETS } from "@belfry/shared/model";
import {
  changeQueue,
  countQueues,
  countTasks,
  hasNoWork,
  keptQuota,
  readQueue,
  supplyZone,
} from "@belfry/shared/store";
import { queueRoomOf } from "../admission/quota.ts";
import type { ApiContext } from "../context.ts";
import { type Answer, answer, audited, type Request } from "../http/route.ts";
import { queueNotFound, tooManyQueues } from "../tasks/problems.ts";
import { refuseUnusable } from "./targets.ts";
import { countedQueueAnswer, withDefaults } from "./view.ts";

const PULL_NEEDS_EMPTY = new Problem(
  "queue_not_empty",
  "The request would change `pull`, and the queue has unfinished tasks or schedules. Keep `pull` as it is, or let the tasks end and delete the schedules.",
);

const changesBetween = (before: QueueSettings, after: QueueSettings): string[] =>
  changedPaths(withDefaults(before), withDefaults(after));

/** For the audit trail. Of a target it has only the paths, since even a URL may hold a secret. */
function detailOf(changed: string[], settings: QueueSettings): object {
  const names = changed.map((path) => path.split(".")[0] as keyof QueueSettings);
  const plain = names.filter((name) => !TARGETS.some((target) => target === name));
  return { changed, settings: Object.fromEntries(plain.map((name) => [name, settings[name] ?? null])) };
}

/** Serves a PUT or a PATCH of a queue. */
export async function configureQueue(
  context: ApiContext,
  { queue: name, body: given, caller }: Request<unknown, GivenSettings>,
  { creates = false, replaces = false, dryRun = false },
): Promise<Answer> {
  const { store, guard } = context;
  const [room, stored] = [queueRoomOf(store, caller), await readQueue(store, name)];
  const wanted = { ...(!replaces && stored?.settings), ...given };
  for (const path of TARGETS) {
    const target = (given[path] ?? given.allowedTargets) && wanted[path];
    if (target) await refuseUnusable(guard, path, target, wanted.allowedTargets ?? undefined);
  }
  function revised(before: QueueSettings): QueueSettings {
    // A tenant's PUT that leaves out its quota keeps it.
    const kept = caller === "admin" ? {} : { maxTasks: before.maxTasks };
    const settings = mergeSettings(replaces ? kept : before, given);
    if (caller !== "admin" && settings.maxTasks !== before.maxTasks)
      throw new Problem("forbidden", "Only the admin key may change maxTasks.");
    return settings;
  }

  if (dryRun) {
    if (!stored && (await countQueues(store)) >= limits.queues) throw tooManyQueues();
    if (!stored) await room?.();
    const before = stored?.settings ?? (await keptQuota(store, name));
    const changed = changesBetween(before, revised(before));
    if (changed.includes("pull") && !hasNoWork(await countTasks(store, name))) throw PULL_NEEDS_EMPTY;
    return answer({ changed });
  }

  if (given.hours?.timezone) await supplyZone(store, given.hours.timezone);
  const saved = await changeQueue(store, name, (queue) => ({ ...queue, settings: revised(queue.settings) }), {
    creates,
    room,
  });
  if (saved === "holds-tasks") throw PULL_NEEDS_EMPTY;
  if (typeof saved === "string") throw saved === "missing" ? queueNotFound(name) : tooManyQueues();
  const { queue, before } = saved;
  const changed = changesBetween(before?.settings ?? {}, queue.settings);
  const reply = await countedQueueAnswer(store, queue, caller, before ? 200 : 201);
  if (before && changed.length === 0) return reply;
  return audited(reply, before ? "queue.update" : "queue.create", detailOf(changed, queue.settings));
}
