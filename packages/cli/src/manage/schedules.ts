import type { NewSchedule, Rule, Schedule } from "@belfry/client";
import { DIALECTS, hasEnded, MISFIRES, OVERLAPS, offsetAtMs } from "@belfry/shared/model";
import { SetupError } from "@belfry/shared/platform";
import { type Command, Option } from "commander";
import { type Define, wholeNumber } from "./action.ts";
import { type ContentOptions, contentOf, inGroup, inQueue, limitOption, withContent } from "./options.ts";

import { warn, warnOf } from "./output.ts";

const withRule = (command: Command): Command =>
  command
    .option("--cron <rule>", "five fields, or six with seconds first")
    .addOption(new Option("--dialect <name>", "the scheduler that --cron was written for").choices(DIALECTS))
    .option("--every <duration>", "an interval")
    .option("--rrule <rule>", "an RFC 5545 rule")
    .option("--timezone <zone>", "UTC by default")
    .option("--start-at <time>", "no occurrence is earlier")
    .option("--end-at <time>", "no occurrence is later");

async function* withColumns(
  schedules: AsyncIterable<Schedule>,
): AsyncGenerator<Schedule & { rule?: string; state?: string }> {
  for await (const schedule of schedules) {
    // Hidden from JSON, which shows the api's own fields.
    yield Object.defineProperties(schedule, {
      rule: { value: schedule.cron ?? schedule.rrule ?? `every ${schedule.every}` },
      state: { value: hasEnded(schedule, Date.now()) ? "ended" : schedule.paused ? "paused" : "active" },
    });
  }
}

type BackfillOptions = { queue: string; group?: string; from: string; to: string; dryRun?: boolean };

export function addScheduleCommands(program: Command, define: Define): void {
  const schedules = program
    .command("schedules")
    .description("create, preview, pause, trigger and delete recurring schedules");

  withContent(
    withRule(
      inGroup(
        define(
          schedules,
          "put <id>",
          "create or replace a schedule",
          "belfry schedules put digest -q orders --cron '0 9 * * MON-FRI' --timezone Europe/Berlin --url http://localhost:9000/digest",
          async ({ belfry, out }, id: string, options: NewSchedule & ContentOptions & { queue: string }) => {
            const { queue, group, cron, dialect, every, rrule, timezone, startAt, endAt, maxRuns, overlap, misfire } =
              options;
            const rule = { cron, dialect, every, rrule, timezone, startAt, endAt };
            const given = { group, ...rule, maxRuns, overlap, misfire, paused: options.paused, ...contentOf(options) };
            const stored = await belfry.queue(queue).schedules.put(id, given);
            await out.one(out.asJson ? stored : { ...stored, warnings: undefined });
            warnOf(stored);
          },
        ),
      ),
    ),
  )
    .option("--paused", "create it paused, so that only trigger runs it")
    .option("--max-runs <count>", "end after this many", wholeNumber(1, 1e12))
    .addOption(new Option("--overlap <choice>", "while the last occurrence is unfinished").choices(OVERLAPS))
    .addOption(new Option("--misfire <choice>", "which overdue occurrences to run").choices(MISFIRES));

  withRule(
    define(
      schedules,
      "preview",
      "show when a rule would fire",
      "belfry schedules preview --rrule 'FREQ=MONTHLY;BYDAY=-1FR;BYHOUR=17' --timezone Asia/Tokyo",
      async ({ belfry, out }, rule: Rule) => {
        const preview = await belfry.explainSchedule(rule);
        const zone = preview.timezone ?? rule.timezone?.trim() ?? "UTC";
        const local = (at: string): string =>
          new Date(Date.parse(at) + offsetAtMs(zone, Date.parse(at))).toUTCString().slice(0, -4);
        // Apart from the table, which scripts read.
        if (preview.description) warn(preview.description);
        warnOf(preview);
        await out.many(
          preview.next.map((at) => ({ at, local: local(at) })),
          ["at", "local"],
          1000,
        );
      },
    ),
  )
    .option("--after <time>", "now by default")
    .option("--count <count>", "how many; 10 by default", wholeNumber(1, 1000));

  inQueue(
    define(
      schedules,
      "list",
      "list a queue's schedules",
      "belfry schedules list -q orders",
      ({ belfry, out }, { queue, limit, ...filter }: { queue: string; tag?: string; group?: string; limit?: number }) =>
        out.many(
          withColumns(belfry.queue(queue).schedules.list(filter)),
          ["id", "rule", "timezone", "state", "nextRunAt", "lastRunAt", "group"],
          limit,
        ),
    ),
  )
    .option("-g, --group <group>", "only those of this group")
    .option("--tag <tag>", "only those with this tag")
    .addOption(limitOption());

  inGroup(
    define(
      schedules,
      "runs <id>",
      "list its last 20 runs",
      "belfry schedules runs digest -q orders",
      async ({ belfry, out }, id: string, { queue, group }: { queue: string; group?: string }) =>
        out.many(await belfry.queue(queue).schedules.runs(id, { group }), ["runAt", "state", "attempts", "id"]),
    ),
  );

  const ACTIONS = {
    get: "show a schedule",
    pause: "create no more of its tasks",
    resume: "go on from now",
    trigger: "run it once, now",
  } as const;
  for (const action of Object.keys(ACTIONS) as (keyof typeof ACTIONS)[]) {
    inGroup(
      define(
        schedules,
        `${action} <id>`,
        ACTIONS[action],
        `belfry schedules ${action} digest -q orders`,
        async ({ belfry, out }, id: string, { queue, group }: { queue: string; group?: string }) =>
          out.one(await belfry.queue(queue).schedules[action](id, { group })),
      ),
    );
  }

  inGroup(
    define(
      schedules,
      "backfill <id>",
      "create and run the occurrences of a past stretch that are not stored",
      "belfry schedules backfill digest -q orders --from 2025-03-01T00:00Z --to 2025-03-08T00:00Z --dry-run",
      async ({ belfry, out }, id: string, { queue, group, ...stretch }: BackfillOptions) => {
        const { count, hasMore } = await belfry.queue(queue).schedules.backfill(id, stretch, { group });
        await out.one(
          { count, hasMore },
          `${hasMore ? "At least " : ""}${count} ${stretch.dryRun ? "would be " : ""}created.`,
        );
      },
    ),
  )
    .requiredOption("--from <time>", "the earliest occurrence")
    .requiredOption("--to <time>", "the latest")
    .option("--timezone <zone>", "places a time that has no offset; by default, the schedule's")
    .option("--dry-run", "only count");

  inGroup(
    define(
      schedules,
      "delete [id]",
      "delete a schedule, or those with a tag or in a group",
      "belfry schedules delete digest -q orders",
      async (
        { belfry, out },
        id: string | undefined,
        { queue, tag, group }: { queue: string; tag?: string; group?: string },
      ) => {
        if (id === undefined ? (tag ?? group) === undefined : tag !== undefined)
          throw new SetupError("Give either an id or --tag, or --group alone.");
        const inIt = belfry.queue(queue).schedules;
        const { count } =
          id !== undefined
            ? await inIt.delete(id, { group }).then(() => ({ count: 1 }))
            : await inIt.deleteMany(tag === undefined ? { group: group as string } : { tag, group });
        await out.one({ count }, `${count} deleted.`);
      },
    ),
  ).option("--tag <tag>", "those with this tag");
}
