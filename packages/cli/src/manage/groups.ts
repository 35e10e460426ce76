import type { GroupSettings } from "@belfry/client";
import { SetupError } from "@belfry/shared/platform";
import type { Command } from "commander";
import { type Define, wholeNumber } from "./action.ts";
import { hoursOption, inQueue, limitOption, rateOf } from "./options.ts";

const ACTIONS = {
  get: "show a group, and what its next task waits for",
  pause: "start no more of its attempts",
  resume: "start them again",
  reset: "take its own settings away",
} as const;

export function addGroupCommands(program: Command, define: Define): void {
  const groups = program.command("groups").description("see, limit and pause the groups of a queue");

  inQueue(
    define(
      groups,
      "list",
      "list the groups that have unfinished tasks or settings",
      "belfry groups list -q orders",
      ({ belfry, out }, { queue, limit }: { queue: string; limit?: number }) =>
        out.many(
          belfry.queue(queue).groups.list(),
          ["group", "unfinished", "paused", "nextTaskId", "waitingOn", "concurrency", "ordered", "rate"],
          limit,
        ),
    ),
  ).addOption(limitOption());

  inQueue(
    define(
      groups,
      "set <group>",
      "change some of a group's own settings",
      "belfry groups set customer-7 -q orders --concurrency 10 --rate 100/1s",
      async ({ belfry, out }, name: string, { queue, ...given }: GroupSettings & { queue: string }) => {
        if (Object.keys(given).length === 0)
          throw new SetupError("Give --concurrency, --rate, --hours, --ordered or --no-ordered.");
        const inIt = belfry.queue(queue).groups;
        const { concurrency, ordered, rate, hours } = await inIt.get(name);
        const kept = { concurrency, rate, hours, ordered: (given.concurrency ?? 1) > 1 ? undefined : ordered };
        await out.one(await inIt.put(name, { ...kept, ...given }));
      },
    ),
  )
    .option("--concurrency <count>", "the most attempts at once", wholeNumber(1, 1_000_000))
    .option("--rate <count/duration>", "the most starts in that long", rateOf)
    .addOption(hoursOption())
    .option("--ordered", "a task that has started keeps the others waiting until it ends")
    .option("--no-ordered", "the others go on while a task waits for its retry");

  for (const action of Object.keys(ACTIONS) as (keyof typeof ACTIONS)[]) {
    inQueue(
      define(
        groups,
        `${action} <group>`,
        ACTIONS[action],
        `belfry groups ${action} customer-7 -q orders`,
        async ({ belfry, out }, name: string, { queue }: { queue: string }) =>
          out.one(await belfry.queue(queue).groups[action](name)),
      ),
    );
  }
}
