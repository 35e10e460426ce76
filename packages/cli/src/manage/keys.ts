import type { NewKey, Quota } from "@belfry/client";
import { ACCESS_LEVELS } from "@belfry/shared/store";
import { type Command, Option } from "commander";
import { type Define, wholeNumber } from "./action.ts";
import { limitOption, rateOf, repeated } from "./options.ts";

interface LimitOptions extends Pick<NewKey, "expiresAt" | "timezone"> {
  maxTasks?: number;
  maxQueues?: number;
  rate?: Quota["rate"];
  reset?: string[];
}

const withLimits = (command: Command): Command =>
  command
    .option("--expires-at <time>", "refuse it from then on")
    .option("--timezone <zone>", "places a time that has no offset")
    .option("--max-tasks <count>", "about the most unfinished tasks and schedules in its queues", wholeNumber(0, 1e12))
    .option("--max-queues <count>", "it makes no queue while it covers this many", wholeNumber(0, 10_000))
    .option("--rate <count/duration>", "the most requests and batch items in that long", rateOf);

function limitsOf({ expiresAt, timezone, maxTasks, maxQueues, rate, reset = [] }: LimitOptions) {
  const unlessReset = <Value>(name: string, value: Value): Value => (reset.includes(name) ? (null as Value) : value);
  return {
    expiresAt: unlessReset("expires-at", expiresAt),
    timezone,
    quota: {
      tasks: unlessReset("max-tasks", maxTasks),
      queues: unlessReset("max-queues", maxQueues),
      rate: unlessReset("rate", rate),
    },
  };
}

export function addKeyCommands(program: Command, define: Define): void {
  const keys = program.command("keys").description("make, list, limit and revoke keys; it needs the admin key");

  withLimits(
    define(
      keys,
      "create <name>",
      "make a key, and print its secret this once",
      "belfry keys create 'billing service' --queue 'billing-*' --access write",
      async ({ belfry, out }, name: string, options: LimitOptions & { queue: string[]; access: NewKey["access"] }) =>
        out.one(await belfry.createKey({ name, queues: options.queue, access: options.access, ...limitsOf(options) })),
    )
      .requiredOption("-q, --queue <pattern>", "the queues that it covers; may be repeated", repeated)
      .addOption(new Option("--access <level>", "what it may do").choices(ACCESS_LEVELS).makeOptionMandatory()),
  );

  define(keys, "list", "list keys", "belfry keys list", ({ belfry, out }, { limit }: { limit?: number }) =>
    out.many(
      belfry.listKeys(),
      ["id", "name", "access", "queues", "createdAt", "lastUsedAt", "expiresAt", "quota"],
      limit,
    ),
  ).addOption(limitOption());

  withLimits(
    define(
      keys,
      "set <id>",
      "change a key's expiry or quota",
      "belfry keys set 0123456789abcdef --max-tasks 100000 --reset rate",
      async ({ belfry, out }, id: string, options: LimitOptions) =>
        out.one(await belfry.updateKey(id, limitsOf(options))),
    ),
  ).addOption(
    new Option("--reset <limit...>", "take these away").choices(["expires-at", "max-tasks", "max-queues", "rate"]),
  );

  define(
    keys,
    "revoke <id>",
    "revoke a key",
    "belfry keys revoke 0123456789abcdef",
    async ({ belfry, out }, id: string) => {
      await belfry.revokeKey(id);
      await out.one({ id, revoked: true }, `${id} is revoked.`);
    },
  );
}
