// No task starts while a more urgent one has been able to, for longer than news of it takes to get round.
import { DEFAULT_PRIORITY } from "@belfry/shared/model";
import { pause, world } from "../world/world.ts";

const NEWS_MS = 400;
const RACE_MS = 30;
/** How long the effects of a fault can outlast it: until a limited queue's lost ref is published again. */
const SETTLING_MS = 30_000;

const priorityOf = ({ task }): number => task.priority ?? DEFAULT_PRIORITY;

async function checkBegin(attempt): Promise<void> {
  const { queue, task, isNotice, storeMs } = attempt;
  const sinceMs = world.nowMs - NEWS_MS;
  const wasChanged = [queue.settings, world.everything].some(
    (one) => one.sinceMs(...Object.keys(one.values), "paused") > sinceMs,
  );
  const isCalm = world.troubles.every(({ toMs }) => toMs < sinceMs - SETTLING_MS);
  // A task may ride with a more urgent one, and a worker with few slots may have none for the other.
  if (isNotice || wasChanged || !isCalm || queue.settings.ever("bundle").length > 0 || world.installation.slots < 100)
    return;
  const couldStart = (one) =>
    one.name === queue.name &&
    !one.group &&
    one.task.state === "scheduled" &&
    !one.task.waitsOn &&
    one.task.spec.target?.url === task.spec.target?.url &&
    Math.max(one.task.dueAtMs, one.task.blockedUntilMs ?? 0) < storeMs - NEWS_MS &&
    one.changedAtMs < sinceMs;
  const [passed] = world.ledger.where((one) => priorityOf(one) < priorityOf(attempt) && couldStart(one));
  if (!passed) return;
  // When a limit lets both go, their workers race. A breaker that opens meanwhile holds the loser.
  const beganAtMs = world.nowMs;
  await pause(RACE_MS);
  if (world.ledger.breakers.get(queue.name) > beganAtMs) return;
  if (world.ledger.tasks.get(passed.key) === passed && world.troubles.every(({ toMs }) => toMs < sinceMs))
    world.fail("priority", `it begins before ${passed.key}, which is more urgent`, attempt.key);
}

export const watchPriorities = (): void => world.on("begin", checkBegin);
