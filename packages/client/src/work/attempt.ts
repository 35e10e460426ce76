import { BelfryError, isRefusedContent, mayPass } from "../errors.ts";
import { bodyOf } from "../json.ts";
import type { TakenTask } from "../types.ts";
import { wait } from "../wait.ts";
import { GiveUp, type Handler, Snooze } from "./handler.ts";
import { Lease } from "./lease.ts";
import type { Outbox, Verb } from "./outbox.ts";

/** An outcome counts until another attempt has started, so it is worth sending long after the lease has lapsed. */
const REPORT_PATIENCE_MS = 10 * 60_000;
/** The same for all, so that a batch that failed goes again as a batch. */
const REPORT_AGAIN_MS = 500;
/** All that a task's history keeps. */
const ERROR_LENGTH = 1000;

export interface Workplace {
  handler: Handler;
  outboxes: Record<Verb, Outbox>;
  stopping: AbortSignal;
  onError(error: Error, task?: TakenTask): void;
}

type Outcome = [verb: Verb, fields: object];

function failure(thrown: unknown): Outcome {
  const text =
    thrown instanceof Error ? String(thrown.message || thrown.name) : typeof thrown === "string" ? thrown : "";
  return ["fail", { error: text.slice(0, ERROR_LENGTH), retry: !(thrown instanceof GiveUp) }];
}

/** Undefined where the handler only gave way to a lost lease. That is an interruption, and must use no attempt. */
async function handle(handler: Handler, task: TakenTask, lease: Lease): Promise<Outcome | undefined> {
  try {
    const result = await handler(task, {
      get signal() {
        return lease.signal;
      },
      progress: (value) => lease.setProgress(value),
    });
    return result instanceof Snooze ? ["snooze", result.when] : ["succeed", { result }];
  } catch (thrown) {
    if (thrown instanceof Snooze) return ["snooze", thrown.when];
    return lease.isLost && !(thrown instanceof GiveUp) ? undefined : failure(thrown);
  } finally {
    lease.end();
  }
}

/** Throws unless it was recorded. A worker that is stopping tries only while it has the lease. */
async function report({ outboxes, stopping }: Workplace, token: string, lease: Lease, outcome: Outcome): Promise<void> {
  const [verb, fields] = outcome;
  const [body, giveUpAtMs] = [bodyOf({ ...fields, token }), performance.now() + REPORT_PATIENCE_MS];
  for (; ; await wait(REPORT_AGAIN_MS)) {
    const answer = await outboxes[verb].send(body);
    if (!(answer instanceof Error)) return;
    const isLate = performance.now() > (stopping.aborted ? Math.min(giveUpAtMs, lease.untilMs) : giveUpAtMs);
    if (isLate || !mayPass(answer)) throw answer;
  }
}

/** The fault is in what the handler gave: JSON cannot hold it, or Belfry refused it. */
const isUnfit = (error: Error): boolean => (error instanceof BelfryError ? isRefusedContent(error) : !mayPass(error));

/** Runs the handler and reports its outcome. It calls `onHandled` between the two, and never throws. */
export async function runAttempt(workplace: Workplace, task: TakenTask, onHandled: () => void): Promise<void> {
  const onError = (error: Error): void => workplace.onError(error, task);
  const lease = new Lease(task, workplace.outboxes.heartbeat, onError);
  const outcome = await handle(workplace.handler, task, lease);
  onHandled();
  if (!outcome) return onError(lease.signal.reason);
  await report(workplace, task.token, lease, outcome).catch(async (error) => {
    // The cancel or the replacement that the handler was told of explains it.
    if (error.code === "attempt_over" && lease.signal.aborted && !lease.isLost) return;
    onError(error);
    // Work that is done must not be done again for the sake of its result.
    const plain: Outcome = outcome[0] === "succeed" ? ["succeed", {}] : failure(error);
    if (isUnfit(error)) await report(workplace, task.token, lease, plain).catch(onError);
  });
}
