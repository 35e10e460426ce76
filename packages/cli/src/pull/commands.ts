import type { TakeOptions, When } from "@belfry/client";
import { limits } from "@belfry/shared/model";
import { type Command, Option } from "commander";
import { type Define, wholeNumber } from "../manage/action.ts";
import { inQueue, jsonOf } from "../manage/options.ts";
import { work } from "./work.ts";

const LEASE_HELP = "how long an attempt lasts without a heartbeat";

export function addPullCommands(program: Command, define: Define): void {
  inQueue(
    define(
      program,
      "work <program> [arguments...]",
      "run a program for each task of a pull queue: the payload is its standard input, and exit code 0 is success",
      "belfry work -q exports --concurrency 4 -- python3 export.py",
      work,
    ),
  )
    .usage("[options] -- <program> [arguments...]")
    .showHelpAfterError("Put -- before the program, so that its options are left to it. Add --help for an example.")
    .option("--concurrency <count>", "how many to run at once", wholeNumber(1, limits.batchTasks), 1)
    .option("--lease <duration>", LEASE_HELP);

  const attempts = program.command("attempts").description("take tasks from a pull queue, and report on open attempts");

  inQueue(
    define(
      attempts,
      "take",
      "take due tasks, and print each with its token",
      "belfry attempts take -q exports --wait 20s --json",
      async ({ belfry, out }, { queue, ...wish }: TakeOptions & { queue: string }) => {
        const tasks = await belfry.queue(queue).take(wish);
        if (out.asJson || tasks.length === 0) return out.many(tasks, ["id"]);
        for (const task of tasks) await out.one(task);
      },
    ),
  )
    .option("--max <count>", "the most tasks; 1 by default", wholeNumber(1, limits.batchTasks))
    .option("--wait <duration>", "how long to wait for one; at most 60s")
    .option("--lease <duration>", LEASE_HELP);

  /** The token is in the environment of a program that `belfry work` runs. */
  const withToken = (command: Command): Command =>
    command.addOption(new Option("--token <token>", "the attempt's").env("BELFRY_ATTEMPT_TOKEN").makeOptionMandatory());
  const RECORDED = [{ recorded: true }, "Recorded."] as const;

  withToken(
    define(
      attempts,
      "succeed",
      "end an attempt well",
      `belfry attempts succeed --token at_… --result '{"rows": 1200}'`,
      async ({ belfry, out }, { token, result }: { token: string; result?: string }) => {
        await belfry.attempts.succeed(token, { result: jsonOf("--result", result) });
        await out.one(...RECORDED);
      },
    ),
  ).option("--result <json>", "for the task to show");

  withToken(
    define(
      attempts,
      "fail",
      "end an attempt as failed",
      "belfry attempts fail --token at_… --error 'no such customer' --no-retry",
      async ({ belfry, out }, { token, ...failure }: { token: string; error?: string; retry: boolean }) => {
        await belfry.attempts.fail(token, failure);
        await out.one(...RECORDED);
      },
    ),
  )
    .option("--error <text>", "for the task's history")
    .option("--no-retry", "end the task as dead");

  withToken(
    define(
      attempts,
      "snooze",
      "end an attempt without using it, and schedule its task again",
      "belfry attempts snooze --token at_… --delay 10m",
      async ({ belfry, out }, { token, ...when }: When & { token: string }) => {
        await belfry.attempts.snooze(token, when);
        await out.one(...RECORDED);
      },
    ),
  )
    .option("--delay <duration>", "from now")
    .option("--run-at <time>", "or at this time")
    .option("--timezone <zone>", "places a time that has no offset");

  withToken(
    define(
      attempts,
      "heartbeat",
      "extend an attempt's lease, and learn whether it should stop",
      `belfry attempts heartbeat --token at_… --progress '{"percent": 40}'`,
      async ({ belfry, out }, { token, lease, progress }: { token: string; lease?: string; progress?: string }) =>
        out.one(await belfry.attempts.heartbeat(token, { lease, progress: jsonOf("--progress", progress) })),
    ),
  )
    .option("--lease <duration>", "by default, the one that it began with")
    .option("--progress <json>", "for the task to show");
}
