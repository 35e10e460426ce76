import { BelfryError, Snooze, type TakenTask } from "@belfry/client";
import { messageOf, SetupError } from "@belfry/shared/platform";
import { stopSignal } from "../commands/stop-signal.ts";
import type { Session } from "../manage/action.ts";
import { warn } from "../manage/output.ts";
import { CannotStart, killPrograms, runProgram } from "./program.ts";

export interface WorkOptions {
  queue: string;
  concurrency: number;
  lease?: string;
}

const ENDED_BEFORE = "its exit code does not count: the program had reported by itself, or its lease had lapsed.";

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
  const [asked, broken] = [stopSignal(), new AbortController()];
  asked.addEventListener("abort", () =>
    warn("Stopping once the running programs have ended. A second signal kills them."),
  );
  process.on("exit", killPrograms);
  // Each running program's standard error is piped there.
  process.stderr.setMaxListeners(0);

  async function handle(task: TakenTask, { signal }: { signal: AbortSignal }): Promise<void> {
    const tell = (error?: string): Promise<void> =>
      out.one(
        { id: task.id, group: task.group, attempt: task.attempt, error },
        `${nameOf(task)}, attempt ${task.attempt}: ${error?.split(":")[0] ?? "exit code 0"}`,
      );
    try {
      await runProgram(program, task, signal);
    } catch (error) {
      if (!(error instanceof CannotStart)) throw await tell(messageOf(error)).then(() => error);
      broken.abort(error);
      throw new Snooze({ delay: "0s" });
    }
    await tell();
  }

  await belfry.queue(queue).work(handle, {
    concurrency,
    lease,
    signal: AbortSignal.any([asked, broken.signal]),
    onError(error, task) {
      const isOver = error instanceof BelfryError && error.code === "attempt_over";
      warn(`belfry: ${task ? `${nameOf(task)}: ` : ""}${isOver ? ENDED_BEFORE : error.message}`);
    },
  });
  if (broken.signal.aborted) throw new SetupError(messageOf(broken.signal.reason));
}
