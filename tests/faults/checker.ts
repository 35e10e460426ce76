import { groupBy } from "@belfry/shared/platform";
import { type Attempt, attemptsOf } from "./attempts.ts";
import type { Delivery, History, TaskHistory } from "./history.ts";
import { outOfOrder, overConcurrency } from "./order.ts";

export type Broken = "lost" | "early" | "after-cancel" | "after-change" | "needless-repeat" | "wrong-webhook-id";

const accepted = (task: TaskHistory, kind) =>
  task.change?.kind === kind && task.change.status < 300 ? task.change : undefined;

/** The time before which this delivery must not arrive. */
function dueAtMs(task: TaskHistory, { revision, atMs }: Delivery): number {
  const move = accepted(task, "move");
  if (revision === 2) return task.change.runAtMs;
  if (!move || atMs < move.sentAtMs) return task.runAtMs;
  return atMs > move.answeredAtMs ? move.runAtMs : Math.min(task.runAtMs, move.runAtMs);
}

function isLost(task: TaskHistory, history: History): boolean {
  const isFinally = (state) => task.finalState === state;
  const { change } = task;
  if (change?.status === 201 || change?.status === 404) return true;
  // An earlier try, whose answer never came, may have been carried out after the last one was refused.
  if (change?.kind === "cancel" && change.tries > 1 && task.finalState === "cancelled") return false;
  if (accepted(task, "cancel")) return !isFinally("cancelled");
  const own = task.deliveries.filter(({ revision }) => revision === (accepted(task, "replace") ? 2 : 1));
  if (task.finalState === "dead")
    return !own.some(({ status, attempt }) => status === 410 || attempt === history.maxAttempts);
  return !(isFinally("succeeded") && own.some(({ status }) => status === 200));
}

function outlivesReplacement(task: TaskHistory & { deliveries: Attempt[] }, history: History): boolean {
  const replace = accepted(task, "replace");
  if (!replace) return false;
  const late = task.deliveries.filter(({ revision, atMs }) => revision === 1 && atMs > replace.answeredAtMs);
  if (late.length === 0) return false;
  // One request may have been on its way already, if the task was due. Only a fault lets the replacement overtake it.
  const isOvertaken = task.deliveries.slice(0, task.deliveries.indexOf(late[0])).some(({ revision }) => revision === 2);
  const isOverdue = late[0].atMs > replace.answeredAtMs + history.timeoutMs;
  return (
    late.length > 1 ||
    task.runAtMs > replace.answeredAtMs ||
    ((isOvertaken || isOverdue) && !wasInterrupted(late[0], history))
  );
}

/** The deliveries whose attempt came again, or that were followed by any though their answer had ended the task. */
function repeated(run: Attempt[]): Attempt[] {
  return run.filter((delivery, index) => {
    const wasLast = delivery.answeredInTime && (delivery.status === 200 || delivery.status === 410);
    return run.slice(index + 1).some(({ attempt }) => wasLast || attempt === delivery.attempt);
  });
}

const wasInterrupted = ({ inProgress }: Attempt, history: History): boolean =>
  history.interruptions.some(({ fromMs, toMs }) => inProgress.fromMs <= toMs && inProgress.toMs >= fromMs);

/** A worker that has lost its lease may still have a request open, or on its way, when its group has gone on. */
function holdsItsSlot(task: TaskHistory, delivery: Delivery, history: History): boolean {
  const mayBeStale = task.change || task.deliveries.some((one) => one !== delivery && one.attempt === delivery.attempt);
  return !(mayBeStale && wasInterrupted(attemptsOf([delivery], history.timeoutMs)[0], history));
}

function checkGroups(tasks: TaskHistory[], history: History) {
  const counts = (task, delivery) => holdsItsSlot(task, delivery, history);
  return [...groupBy(tasks, ({ group }) => group)].flatMap(([group, all]) => {
    const limit = history.concurrencies?.[group] ?? 1;
    return [
      ...(limit === 1 ? outOfOrder(all, history) : []).map((task) => ({ broken: "out-of-order", task })),
      ...overConcurrency(all, limit, history, counts).map((task) => ({ broken: "over-concurrency", task })),
    ];
  });
}

/** Judges promises 1 to 4 task by task, and then each group's order and concurrency. */
export function check(history: History) {
  const stored = history.tasks.filter(({ create }) => create.status < 300);
  const grouped = stored.filter(({ group }) => group);
  const violations: { broken: string; task: TaskHistory }[] = checkGroups(grouped, history);
  const traffic = { tasks: 0, grouped: grouped.length, replace: 0, move: 0, cancel: 0, retried: 0 };
  let repeats = 0;
  /** Attempts that a fault cut short wait for their lease, and so are apart. */
  const worstLatenessMs = { others: 0, inProgress: 0 };
  let latest = { latenessMs: 0, task: undefined };

  for (const recorded of stored) {
    const task = { ...recorded, deliveries: attemptsOf(recorded.deliveries, history.timeoutMs) };
    const { deliveries, change } = task;
    const runs = [1, 2].map((revision) => deliveries.filter((delivery) => delivery.revision === revision));
    const again = runs.flatMap(repeated);
    const cancel = accepted(task, "cancel");
    const idsOf = (some) => new Set(some.map(({ webhookId }) => webhookId)).size;
    const verdicts: Record<Broken, boolean> = {
      lost: isLost(task, history),
      early: deliveries.some((delivery) => delivery.atMs < dueAtMs(task, delivery)),
      "after-cancel": deliveries.some(({ atMs }) => cancel && atMs > cancel.answeredAtMs),
      "after-change": outlivesReplacement(task, history),
      "needless-repeat": again.some((attempt) => !wasInterrupted(attempt, history)),
      "wrong-webhook-id":
        runs.some((run) => idsOf(run) > 1) || idsOf(deliveries) < runs.filter((run) => run.length > 0).length,
    };
    for (const [broken, isBroken] of Object.entries(verdicts)) if (isBroken) violations.push({ broken, task });

    traffic.tasks++;
    if (change?.status < 300) traffic[change.kind]++;
    if (deliveries.some(({ attempt }) => attempt > 1)) traffic.retried++;
    if (again.length > 0) repeats++;
    // A grouped task may be late because of the one ahead of it.
    if (task.group) continue;
    // First attempts and their repeats, from when the task was both due and acknowledged.
    const kind = task.wasRequeued || again.length > 0 ? "inProgress" : "others";
    for (const delivery of deliveries.filter(({ attempt }) => attempt === 1)) {
      const knownAtMs =
        change?.status < 300 && delivery.atMs > change.sentAtMs ? change.answeredAtMs : task.create.answeredAtMs;
      const latenessMs = delivery.atMs - Math.max(dueAtMs(task, delivery), knownAtMs);
      worstLatenessMs[kind] = Math.max(worstLatenessMs[kind], latenessMs);
      if (latenessMs > latest.latenessMs) latest = { latenessMs, task: recorded };
    }
  }
  return { violations, traffic, repeats, worstLatenessMs, latest };
}

const LEAST_TRAFFIC = { tasks: 500, grouped: 50, replace: 5, move: 5, cancel: 5, retried: 5 };

/** Throws unless the run kept every promise, under enough traffic to mean something. */
export function assertClean(
  { violations, traffic }: ReturnType<typeof check>,
  seed: number,
  { isFormat1 = false } = {},
): void {
  const again = `Run it again with BELFRY_TEST_SEED=${seed}.`;
  if (violations.length > 0) {
    const examples = violations.slice(0, 3).map((violation) => JSON.stringify(violation));
    const kinds = [...new Set(violations.map(({ broken }) => broken))];
    throw new Error(`${violations.length} broken promises (${kinds}). ${again}\n${examples.join("\n")}`);
  }
  // Format 1 has no groups.
  const leastTraffic = { ...LEAST_TRAFFIC, ...(isFormat1 && { grouped: 0 }) };
  if (Object.entries(leastTraffic).some(([kind, least]) => traffic[kind] < least)) {
    throw new Error(`Too little traffic: ${JSON.stringify(traffic)}. ${again}`);
  }
}
