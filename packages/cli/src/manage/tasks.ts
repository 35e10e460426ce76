import {
  type After,
  addUpErrors,
  type BulkFilter,
  type BulkResult,
  type ErrorCount,
  type Filter,
  type State,
  type Task,
  type When,
} from "@belfry/client";
import { STATES } from "@belfry/shared/model";
import { SetupError } from "@belfry/shared/platform";
import { type Command, Option } from "commander";
import type { Define, Session } from "./action.ts";
import {
  type ContentOptions,
  contentOf,
  inGroup,
  inQueue,
  limitOption,
  priorityOption,
  repeated,
  withContent,
} from "./options.ts";
import { warn } from "./output.ts";

type In<Options> = Options & { queue: string; group?: string };

const COLUMNS: (keyof Task)[] = ["id", "state", "runAt", "attempts", "waitingOn", "tags", "group"];

const withTime = (command: Command): Command =>
  command
    .option("--run-at <time>", "when, such as 2031-03-04T14:30Z")
    .option("--delay <duration>", "when, from now, such as 30m")
    .option("--timezone <zone>", "places a time that has no offset");

interface AfterOptions {
  after?: string[];
  afterTag?: string;
  afterQueue?: string;
  afterGroup?: string;
  afterDelay?: string;
  always?: boolean;
}

const withAfter = (command: Command): Command =>
  command
    .option("--after <id>", "wait until this task has ended; may be repeated", repeated)
    .option("--after-tag <tag>", "wait until the tasks that have this tag now have ended")
    .option("--after-queue <name>", "their queue, if it is another")
    .option("--after-group <group>", "the group of the tasks in --after")
    .option("--after-delay <duration>", "wait this long after the last")
    .option("--always", "run even if some of them fail");

function afterOf({
  after: ids,
  afterTag: tag,
  afterQueue: queue,
  afterGroup: group,
  afterDelay: delay,
  always,
}: AfterOptions): After | undefined {
  const after = { ids, tag, queue, group, delay, always };
  return Object.values(after).some((value) => value !== undefined) ? after : undefined;
}

const withFilter = (command: Command): Command =>
  inQueue(command)
    .addOption(new Option("--state <state>", "only those in this state").choices(STATES))
    .option("-g, --group <group>", "only those of this group; with an id, its group")
    .option("--tag <tag>", "only those with this tag")
    .option("--schedule-id <id>", "only the occurrences of this schedule")
    .addOption(priorityOption("only those with this priority"))
    .option("--error <text>", "only those whose last attempt's error, status or response has this in it")
    .option("--error-kind <kind>", "only those of a kind that `tasks errors` names")
    .option("--run-at-from <time>", "the earliest runAt")
    .option("--run-at-to <time>", "the latest runAt")
    .option("--finished-from <time>", "the earliest finishedAt")
    .option("--finished-to <time>", "the latest finishedAt")
    .option("--timezone <zone>", "places a time that has no offset");

const withBulk = (command: Command): Command =>
  withFilter(command).option("--all", "act on the whole queue, with no condition").option("--dry-run", "only count");

function report(
  { out }: Session,
  result: BulkResult & { running?: number; gone?: number },
  { dryRun }: BulkFilter,
  done: string,
): Promise<void> {
  const left = result.running ? ` ${result.running} had an attempt in progress, and stay.` : "";
  const gone = result.gone ? ` ${result.gone} have no payload any more.` : "";
  return out.one(
    result,
    `${result.hasMore ? "At least " : ""}${result.count} ${dryRun ? "would be " : ""}${done}.${left}${gone}`,
  );
}

function refuseFilterWithId({ group: _group, ...filter }: BulkFilter): void {
  if (Object.keys(filter).length > 0) throw new SetupError("Give either an id, or a filter with its options.");
}

export function addTaskCommands(program: Command, define: Define): void {
  const tasks = program.command("tasks").description("create, find, move, cancel, redrive, replay and purge tasks");

  const create = define(
    tasks,
    "create [id]",
    "schedule a task",
    `belfry tasks create order-42 -q orders --delay 30m --url http://localhost:9000/expire --payload '{"orderId": 42}'`,
    async (
      { belfry, out },
      id: string | undefined,
      { queue, group, runAt, delay, timezone, ...content }: In<When & ContentOptions & AfterOptions>,
    ) => {
      const task = await belfry
        .queue(queue)
        .tasks.create({ id, group, runAt, delay, timezone, after: afterOf(content), ...contentOf(content) });
      if (task.final) warn("Nothing was scheduled: a final cancel has closed this id.");
      return out.one(task);
    },
  );
  withAfter(withContent(withTime(inGroup(create))));

  inQueue(
    define(
      tasks,
      "count <tag>",
      "count the tasks that have a tag, by state",
      "belfry tasks count import-7 -q orders",
      async ({ belfry, out }, tag: string, { queue }: In<object>) =>
        out.one(await belfry.queue(queue).tasks.count(tag)),
    ),
  );

  inGroup(
    define(
      tasks,
      "get <id>",
      "show a task, with its attempts",
      "belfry tasks get order-42 -q orders",
      async ({ belfry, out }, id: string, { queue, group }: In<object>) =>
        out.one(await belfry.queue(queue).tasks.get(id, { group })),
    ),
  );

  withFilter(
    define(
      tasks,
      "list",
      "list a queue's tasks",
      "belfry tasks list -q orders --state scheduled",
      ({ belfry, out }, { queue, limit, ...filter }: In<Filter & { limit?: number }>) =>
        out.many(belfry.queue(queue).tasks.list(filter), COLUMNS, limit),
    ),
  )
    .addOption(new Option("--order <order>", "only finished ones, the last to finish first").choices(["newest"]))
    .addOption(limitOption());

  withFilter(
    define(
      tasks,
      "errors",
      "count the dead tasks, or those of --state, by the kind of their last error",
      "belfry tasks errors -q orders",
      async ({ belfry, out }, { queue, limit, ...filter }: In<Filter & { limit?: number }>) => {
        const counts: ErrorCount[] = [];
        for await (const one of belfry.queue(queue).tasks.errors(filter)) counts.push(one);
        return out.many(addUpErrors(counts), ["count", "errorKind", "error"], limit);
      },
    ),
  ).addOption(limitOption());

  define(
    tasks,
    "find [id]",
    "find tasks in any queue, by id or tag",
    "belfry tasks find order-42",
    ({ belfry, out }, id: string | undefined, { tag, limit }: { tag?: string; limit?: number }) =>
      out.many(belfry.findTasks({ id, tag }), ["queue", ...COLUMNS], limit),
  )
    .option("--tag <tag>", "those with this tag")
    .addOption(limitOption());

  withTime(
    inGroup(
      define(
        tasks,
        "move <id>",
        "give a scheduled task another time, or another priority",
        "belfry tasks move order-42 -q orders --delay 2h",
        async ({ belfry, out }, id: string, { queue, group, ...when }: In<When>) =>
          out.one(await belfry.queue(queue).tasks.move(id, when, { group })),
      ),
    ),
  ).addOption(priorityOption("1 starts first"));

  withBulk(
    define(
      tasks,
      "cancel [id]",
      "cancel a task, or those that match",
      "belfry tasks cancel order-42 -q orders\nbelfry tasks cancel -q orders --tag customer:7 --dry-run",
      async (
        session,
        id: string | undefined,
        { queue, force, final, ...filter }: In<BulkFilter & { force?: boolean; final?: boolean }>,
      ) => {
        const { tasks: inIt } = session.belfry.queue(queue);
        if (id === undefined && final) throw new SetupError("--final needs the id of one task.");
        if (id === undefined) return report(session, await inIt.cancelMany(filter), filter, "cancelled");
        refuseFilterWithId(filter);
        return session.out.one(await inIt.cancel(id, { force, final, group: filter.group }));
      },
    ),
  )
    .option("--force", "with an id: accept an attempt in progress as the last")
    .option("--final", "with an id: keep it closed to new tasks, even if it has none yet");

  for (const [action, which, example, done] of [
    ["redrive", "dead or expired", "--state dead --spread 10m", "redriven"],
    ["replay", "succeeded", "--group customer-7 --finished-from 2031-03-04T00:00Z", "replayed"],
  ] as const) {
    withBulk(
      define(
        tasks,
        `${action} [id]`,
        `schedule a ${which} task again, or those that match`,
        `belfry tasks ${action} -q orders ${example}`,
        async (session, id: string | undefined, { queue, ...filter }: In<BulkFilter>) => {
          const { tasks: inIt } = session.belfry.queue(queue);
          if (id === undefined) return report(session, await inIt[`${action}Many`](filter), filter, done);
          refuseFilterWithId(filter);
          return session.out.one(await inIt[action](id, { group: filter.group }));
        },
      ),
    ).option("--spread <duration>", "scatter their starts over this long");
  }

  withBulk(
    define(
      tasks,
      "purge",
      "erase the finished tasks that match; it needs --state",
      "belfry tasks purge -q orders --state dead",
      async (session, { queue, ...filter }: In<BulkFilter & { state: State }>) =>
        report(session, await session.belfry.queue(queue).tasks.purge(filter), filter, "erased"),
    ),
  );
}
