import { createLog, messageOf, SetupError, VERSION } from "@belfry/shared/platform";
import { Command } from "commander";
import type { Invocation } from "./commands/command.ts";
import { listen } from "./commands/listen.ts";
import { cluster, infra } from "./commands/local.ts";
import { standalone } from "./commands/standalone.ts";
import { stopSignal } from "./commands/stop-signal.ts";
import { definer, EXIT, EXIT_HELP, wholeNumber } from "./manage/action.ts";
import { addAdministrationCommands } from "./manage/administration.ts";
import { addGroupCommands } from "./manage/groups.ts";
import { addOperatingCommands } from "./manage/operating.ts";
import { addQueueCommands } from "./manage/queues.ts";
import { addScheduleCommands } from "./manage/schedules.ts";
import { addTaskCommands } from "./manage/tasks.ts";
import { addPullCommands } from "./pull/commands.ts";
import { runRole } from "./services/run-role.ts";
import { readSettings } from "./settings/settings.ts";
import { addTransferCommands } from "./transfer/commands.ts";

async function invoke(name: string, command: (invocation: Invocation) => Promise<void>): Promise<never> {
  const signal = stopSignal();
  const log = createLog(name, "info");
  try {
    const settings = readSettings(process.env);
    log.level = settings.logLevel;
    for (const warning of settings.warnings) log.warn(warning);
    const tools = {
      cacheDir: settings.cacheDir,
      env: process.env,
      say: (message: string) => log.info(message),
      signal,
    };
    await command({ settings, log, tools, signal, program: process.argv[1] as string });
  } catch (error) {
    if (error !== signal.reason) {
      log.fatal(error instanceof SetupError ? {} : { stack: (error as Error).stack }, messageOf(error));
      process.exit(1);
    }
  }
  // Client libraries leave timers behind after an outage.
  process.exit(0);
}

const program = new Command("belfry")
  .description(
    "Calls a URL at a given time: never early, and at least once.\nSettings come from BELFRY_* environment variables: see docs/reference/configuration.md.",
  )
  .version(VERSION)
  .addHelpText(
    "after",
    `\nThe commands from tasks on use BELFRY_URL and BELFRY_API_KEY. Each has --help, with an example.${EXIT_HELP}`,
  )
  .showHelpAfterError("Add --help for the commands and their options.")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.ok : EXIT.usage));

program
  .command("standalone")
  .description("run the api, a poller and a worker in one process, with its own Redis if none is set")
  .action(() => invoke("standalone", standalone));

const ROLES = {
  api: "serve the REST API",
  poller: "move due tasks from Redis to Kafka",
  worker: "deliver tasks",
} as const;
for (const role of ["api", "poller", "worker"] as const) {
  program
    .command(role)
    .description(ROLES[role])
    .action(() => invoke(role, ({ settings, log, signal }) => runRole(role, settings, log, signal)));
}

program
  .command("cluster")
  .description("run Redis, etcd, Kafka, an api, two pollers and two workers on this machine")
  .action(() => invoke("cluster", cluster));

program
  .command("infra")
  .description("run only Redis, etcd and Kafka, and write their settings to infra.env in the data directory")
  .action(() => invoke("infra", infra));

program
  .command("listen")
  .description("receive deliveries, verify their signatures and print them")
  .option("--port <port>", "the port to listen on", wholeNumber(0, 65_535), 9000)
  .option("--host <host>", "the address to listen on", "127.0.0.1")
  .option("--secret <whsec>", "verify with this secret, and do not ask the api at BELFRY_URL")
  .option("--status <code>", "answer with this status, to try out retries", wholeNumber(200, 599), 200)
  .action((options) => invoke("listen", (invocation) => listen(invocation, options)));

program
  .command("relay")
  .description("send the rows of the table belfry_outbox to the api at BELFRY_URL, and delete them")
  .option("--from <url>", "the PostgreSQL database, by default BELFRY_RELAY_FROM")
  .option("--install", "make the table, and exit")
  .action((options) =>
    invoke("relay", async (invocation) => (await import("./relay/relay.ts")).relay(invocation, options)),
  );

const define = definer(() => readSettings(process.env));
for (const add of [
  addTaskCommands,
  addQueueCommands,
  addGroupCommands,
  addScheduleCommands,
  addPullCommands,
  addTransferCommands,
  addOperatingCommands,
  addAdministrationCommands,
])
  add(program, define);

await program.parseAsync();
