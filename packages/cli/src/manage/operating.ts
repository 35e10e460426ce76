import type { AuditFilter } from "@belfry/client";
import type { Command } from "commander";
import type { Define } from "./action.ts";
import { limitOption } from "./options.ts";

export function addOperatingCommands(program: Command, define: Define): void {
  define(
    program,
    "apply",
    "make queues and schedules match a YAML or JSON file, and print the difference",
    "belfry apply -f belfry.yaml --dry-run",
    async (session, options) => (await import("../apply/apply.ts")).apply(session, options),
  )
    .requiredOption("-f, --file <file>", "the file, or - for standard input")
    .option("--encoding <name>", "for a file that is not UTF-8 and has no byte-order mark, such as windows-1252")
    .option("--dry-run", "only print the difference")
    .option("--prune", "delete the schedules that the file's queues have and the file lacks");

  define(
    program,
    "audit",
    "show who changed what, newest first",
    "belfry audit -q billing --from 2031-03-04T00:00Z",
    ({ belfry, out }, { limit, ...filter }: AuditFilter & { limit?: number }) =>
      out.many(belfry.audit(filter), ["at", "key", "action", "queue", "detail"], limit),
  )
    .option("-q, --queue <name>", "only what is about this queue")
    .option("--key <name>", "only what the key with this name did")
    .option("--from <time>", "the earliest")
    .option("--to <time>", "the latest")
    .option("--timezone <zone>", "places a time that has no offset")
    .addOption(limitOption());

  // `belfry pause orders` is refused for its argument, so nobody holds everything in place of one queue.
  define(program, "pause", "hold every queue; it needs the admin key", "belfry pause", async ({ belfry, out }) => {
    await belfry.pause();
    await out.one({ paused: true }, "Everything is paused.");
  });

  define(program, "resume", "end the pause of everything", "belfry resume", async ({ belfry, out }) => {
    await belfry.resume();
    await out.one({ paused: false }, "Everything runs again, except queues that have a pause of their own.");
  });
}
