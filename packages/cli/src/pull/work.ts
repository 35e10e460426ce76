import { BelfryError, Snooze, type TakenTask } from "@belfry/client";
import { messageOf, SetupError, sleep } from "@belfry/shared/platform";
import { stopSignal } from "../commands/stop-signal.ts";
import type { Session } from "../manage/action.ts";
import { warn } from "../manage/output.ts";
import { CannotStart, killPrograms, runProgram, Stopped } from "./program.ts";

export interface WorkOptions {
  queue: string;
  concurrency: number;
  lease?: string;
}

const ENDED_BEFORE = "its exit code does not count: the program had reported by itself, or its lease had lapsed.";

/** A service manager signals the processes of a unit one after another, and this one may be the last. */
const OWN_SIGNAL_MS = 1000;

const nameOf = ({ id, group }: TakenTask): string => (group === undefined ? id : `${id} in the group ${group}`);

/** Runs a program for each task of a pull queue, until it is told to stop. */
export async function work(
  { belfry, out }: Session,
  command: string,
  args: string[],
  { queue, concurrency, lease }: WorkOptions,
): Promise<void> {
  const program = {
    command,
    args,
    env: { ...process.env, BELFRY_QUEUE: queue },
    output: out.asJson ? process.stderr : process.stdout,
  };
  const [asked, broken, unread] = [stopSignal(), new AbortController(), new AbortController()];
  asked.addEventListener("abort", () =>
    warn("Stopping once the running programs have ended. A second signal kills them."),
  );
  process.on("exit", killPrograms);
  // Other commands exit once nobody reads them. This one has outcomes to report first.
  for (const stream of [process.stdout, process.stderr])
    stream.removeAllListeners("error").on("error", () => unread.abort());

  async function handle(task: TakenTask, { signal }: { signal: AbortSignal }): Promise<void> {
    const tell = (error?: string): Promise<void> =>
      out
        .one(
          { id: task.id, group: task.group, attempt: task.attempt, error },
          `${nameOf(task)}, attempt ${task.attempt}: ${error?.split(":")[0] ?? "exit code 0"}`,
        )
        .catch(() => undefined);
    try {
      await runProgram(program, task, signal);
    } catch (error) {
      if (error instanceof CannotStart) broken.abort(error);
      else await tell(messageOf(error));
      if (error instanceof Stopped) await sleep(OWN_SIGNAL_MS, asked);
      // A program shares our output, and most fail when they write to a closed one.
      const isBlameless =
        error instanceof CannotStart || unread.signal.aborted || (error instanceof Stopped && asked.aborted);
      throw isBlameless ? new Snooze({ delay: "0s" }) : error;
    }
    await tell();
  }

  await belfry.queue(queue).work(handle, {
    concurrency,
    lease,
    signal: AbortSignal.any([asked, broken.signal, unread.signal]),
    onError(error, task) {
      const isOver = error instanceof BelfryError && error.code === "attempt_over";
      warn(`belfry: ${task ? `${nameOf(task)}: ` : ""}${isOver ? ENDED_BEFORE : error.message}`);
    },
  });
  if (broken.signal.aborted) throw new SetupError(messageOf(broken.signal.reason));
}
