import { STATES } from "@belfry/shared/model";
import { type Command, Option } from "commander";
import type { Define } from "../manage/action.ts";
import { header, inQueue } from "../manage/options.ts";
import { TABLE_FORMATS } from "./files/table-format.ts";

const IMPORT_HELP = `
It reads CSV, TSV, JSON and JSON Lines. The columns are id, runAt or delay, timezone, url, payload and tags. Where there is
no payload column, the other columns become the payload. A group column is the task's group beside a payload column, or with
--groups. A bad row is reported with its line, and the rest are imported.

It can be run again: tasks that Belfry still retains are skipped, also for rows with no id, and nothing is replaced.
Tasks that were cancelled, or trimmed after their retention, come back. Rows with no id that are the same make one task.`;

const EXPORT_HELP = `
It writes the waiting tasks, and in JSON Lines the schedules too, to standard output. Belfry's own belfry: tasks and the
queue's settings are left out. The values of target headers are masked, so give them to import again with --header.`;

const COPY_HELP = `
It copies all of BELFRY_NAMESPACE: tasks with their history and webhook-ids, schedules, queues, secrets, keys and the audit
trail. Stop every api, poller and worker first. After an interruption, run it again.
No service starts on the source afterwards, since both would deliver. --undo opens it again, and closes the copy if --to is given.`;

export function addTransferCommands(program: Command, define: Define): void {
  inQueue(
    define(
      program,
      "import [file]",
      "load tasks from a file, standard input or BullMQ",
      "belfry import reminders.csv -q orders --url http://localhost:9000/remind --timezone Europe/Berlin\nbelfry import --from-bullmq redis://localhost:6379 -q emails --url http://localhost:9000/send",
      async (session, file, options) => (await import("./import.ts")).importRows(session, file, options),
    ),
  )
    .option("--url <url>", "for rows that have none")
    .option("--timezone <zone>", "for rows that have none")
    .option("--header <name: value>", "the value of a header that an export masked; may be repeated", header)
    .addOption(new Option("--date-order <order>", "how to read a date like 03/04/2031").choices(["dmy", "mdy"]))
    .option("--encoding <name>", "for a file that is not UTF-8 and has no byte-order mark, such as windows-1252")
    .addOption(
      new Option("--format <format>", "whether a table has quotes, or a database's backslash escapes").choices(
        TABLE_FORMATS,
      ),
    )
    .option("--groups", "take a group column as the group, even where the other columns become the payload")
    .option("--dry-run", "only say what would happen")
    .option("--from-bullmq <redis-url>", "copy a BullMQ queue's delayed and waiting jobs and its job schedulers")
    .option("--source-queue <name>", "BullMQ's name for it; the same as --queue by default")
    .option("--prefix <prefix>", "BullMQ's key prefix", "bull")
    .option("--envelope", "deliver {name, data}, and not a job's data alone")
    .addHelpText("after", IMPORT_HELP);

  inQueue(
    define(
      program,
      "export",
      "write a queue's waiting tasks and its schedules",
      "belfry export -q orders > orders.jsonl\nbelfry export -q orders --state dead --format csv > dead.csv",
      async (session, options) => (await import("./export.ts")).exportQueue(session, options),
    ),
  )
    .addOption(
      new Option("--format <format>", "JSON Lines to import again, or CSV for a spreadsheet")
        .choices(["jsonl", "csv"])
        .default("jsonl"),
    )
    .addOption(new Option("--state <state>", "the tasks in this state, and no schedules").choices(STATES))
    .option("-g, --group <group>", "only those of this group")
    .option("--tag <tag>", "only those with this tag")
    .addHelpText("after", EXPORT_HELP);

  define(
    program,
    "copy-store",
    "copy a stopped installation to another Redis or Kvrocks",
    "belfry copy-store --from redis://old:6379 --to redis://new:6666",
    async (session, options) => (await import("./copy-store.ts")).copyBetween(session, options),
  )
    .requiredOption("--from <url>", "the server that has the store, as in BELFRY_REDIS_URL")
    .option("--to <url>", "a server that has nothing in the namespace")
    .option("--undo", "let Belfry start on the source again, as it was at the copy")
    .addHelpText("after", COPY_HELP);
}
