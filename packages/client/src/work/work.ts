import { MAX_ITEMS } from "../batches.ts";
import { mayPass } from "../errors.ts";
import type { Call, Transport } from "../transport.ts";
import type { TakenTask, TakeOptions } from "../types.ts";
import { jittered, wait } from "../wait.ts";
import { runAttempt, type Workplace } from "./attempt.ts";
import type { Handler, WorkOptions } from "./handler.ts";
import { Outbox } from "./outbox.ts";

/** Under the half minute after which some gateways close a quiet connection. */
const TAKE_WAIT_MS = 25_000;
/** At a stop, a reply may be on its way. To hang up on it would leave its tasks to wait out their leases. */
const LAST_REPLY_MS = 250;
const TAKE_AGAIN_MS = 1000;

type Take = (options: TakeOptions, call: Call) => Promise<TakenTask[]>;

function workplaceOf(transport: Transport, handler: Handler, { signal, onError }: WorkOptions): Workplace {
  const tell: Workplace["onError"] = (error, task) =>
    console.error(`belfry: ${task ? `task ${JSON.stringify(task.id)}: ` : ""}${error.message}`);
  return {
    handler,
    outboxes: {
      succeed: new Outbox(transport, "succeed"),
      fail: new Outbox(transport, "fail"),
      snooze: new Outbox(transport, "snooze"),
      heartbeat: new Outbox(transport, "heartbeat"),
    },
    stopping: signal ?? new AbortController().signal,
    onError(error, task) {
      try {
        (onError ?? tell)(error, task);
      } catch {
        tell(error, task);
      }
    },
  };
}

/** Takes only as many tasks as it can start at once, so none waits here while another worker is idle. */
export async function work(transport: Transport, take: Take, handler: Handler, options: WorkOptions): Promise<void> {
  const { concurrency = 1, lease } = options;
  if (typeof handler !== "function") throw new TypeError("The handler must be a function.");
  if (!Number.isInteger(concurrency) || concurrency < 1)
    throw new TypeError("concurrency must be a whole number, 1 or more.");
  const workplace = workplaceOf(transport, handler, options);
  const { stopping, onError } = workplace;
  const unreported = new Set<Promise<unknown>>();
  let hangUp = new AbortController();
  let [running, isInOutage, wake] = [0, false, (): void => undefined];

  function start(task: TakenTask): void {
    running++;
    const attempt = runAttempt(workplace, task, () => {
      running--;
      wake();
    }).finally(() => {
      unreported.delete(attempt);
      wake();
    });
    unreported.add(attempt);
  }

  async function takeAndStart(max: number): Promise<void> {
    // Node 20 keeps something of every request for as long as its signal lives.
    hangUp = new AbortController();
    try {
      const wish = { max, wait: `${TAKE_WAIT_MS}ms`, lease, signal: hangUp.signal };
      for (const task of await take(wish, { waitMs: TAKE_WAIT_MS, retries: 0 })) start(task);
      isInOutage = false;
    } catch (error) {
      if (hangUp.signal.aborted) return;
      if (!mayPass(error)) throw error;
      if (!isInOutage) onError(error as Error);
      isInOutage = true;
      await wait(jittered(TAKE_AGAIN_MS), stopping);
    }
  }

  const stop = (): void => void wait(LAST_REPLY_MS).then(() => hangUp.abort());
  stopping.addEventListener("abort", stop);
  try {
    while (!stopping.aborted) {
      // A handler's place is free while its outcome is on its way, unless outcomes are piling up.
      const room = Math.min(concurrency - running, 2 * concurrency - unreported.size, MAX_ITEMS);
      if (room > 0) await takeAndStart(room);
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    stopping.removeEventListener("abort", stop);
    await Promise.all(unreported);
  }
}
