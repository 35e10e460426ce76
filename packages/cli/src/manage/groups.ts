import type { Changes, GroupSettings, Rotation } from "@belfry/client";
import { SetupError } from "@belfry/shared/platform";
import type { Command } from "commander";
import { type Define, EXIT, wholeNumber } from "./action.ts";
import { addCredentials, type CredentialOptions, refuseLoss, withCredentials, withRotation } from "./credentials.ts";
import {
  contentOf,
  countPer,
  hoursOption,
  inQueue,
  jsonOf,
  limitOption,
  rateOf,
  repeated,
  resetsOf,
  withTarget,
} from "./options.ts";
import { warn } from "./output.ts";

const ACTIONS = {
  get: "show a group, and what its next task waits for",
  pause: "start no more of its attempts",
  resume: "start them again",
  reset: "take its own settings and secrets away",
} as const;

interface SetOptions extends CredentialOptions, Omit<GroupSettings, "target" | "breaker"> {
  queue: string;
  url?: string;
  header?: Record<string, string>;
  breaker?: [number, string];
  pauseAfter?: string;
  reset?: string[];
}

/** Either option keeps what the other would set. */
export function breakerOf(
  given: SetOptions["breaker"],
  pauseAfter: string | undefined,
  before: GroupSettings["breaker"],
) {
  if (!given && !pauseAfter) return undefined;
  const [failures, cooldown] = given ?? [before?.failures, before?.cooldown];
  if (!failures || !cooldown) throw new SetupError("A pause after failing needs a breaker too, such as 5/1m.");
  return { failures, cooldown, pauseAfter: pauseAfter ?? before?.pauseAfter };
}

function changesOf(options: SetOptions, before: GroupSettings, usual: GroupSettings = {}): Changes<GroupSettings> {
  const { concurrency, rate, hours, pauseOnDead, url, header } = options;
  const target = addCredentials(contentOf({ url, header }).target, options) as GroupSettings["target"];
  refuseLoss(before.target, target, options);
  const ordered = options.ordered ?? (before.ordered && (concurrency ?? 1) > 1 ? null : undefined);
  const breaker = breakerOf(options.breaker, options.pauseAfter, before.breaker ?? usual.breaker);
  return {
    concurrency,
    rate,
    hours: hours && { ...before.hours, ...hours },
    pauseOnDead,
    target,
    ordered,
    breaker,
    ...resetsOf(options.reset),
  };
}

export function addGroupCommands(program: Command, define: Define): void {
  const groups = program.command("groups").description("see, set up and pause a queue's groups and endpoints");
  const inGroups: Define = (...given) => inQueue(define(...given));

  inGroups(
    groups,
    "list",
    "list the groups that have unfinished tasks or settings",
    "belfry groups list -q orders",
    ({ belfry, out }, { queue, limit }: { queue: string; limit?: number }) =>
      out.many(
        belfry.queue(queue).groups.list(),
        [
          "group",
          "unfinished",
          "paused",
          "pausedBecause",
          "nextTaskId",
          "waitingOn",
          "concurrency",
          "ordered",
          "rate",
          "target",
        ],
        limit,
      ),
  ).addOption(limitOption());

  const set = inGroups(
    groups,
    "set <group>",
    "change some of a group's own settings; with --url it is a customer's endpoint",
    "belfry groups set customer-7 -q orders --concurrency 10 --rate 100/1s",
    async ({ belfry, out }, name: string, options: SetOptions) => {
      const inIt = belfry.queue(options.queue).groups;
      const changes = changesOf(options, await inIt.get(name), (await belfry.queue(options.queue).get()).perGroup);
      if (JSON.stringify(changes) === "{}")
        throw new SetupError("Give a setting, such as --url, --concurrency or --rate.");
      await out.one(await inIt.update(name, changes));
    },
  );
  withCredentials(withTarget(set))
    .option("--concurrency <count>", "the most attempts at once", wholeNumber(1, 1_000_000))
    .option("--rate <count/duration>", "the most starts in that long", rateOf)
    .addOption(hoursOption())
    .option("--ordered", "a task that has started keeps the others waiting until it ends")
    .option("--no-ordered", "the others go on while a task waits for its retry")
    .option("--breaker <failures/cooldown>", "hold its tasks after that many failures in a row", countPer)
    .option("--pause-after <duration>", "pause it once its breaker has seen only failures for this long")
    .option("--pause-on-dead", "pause it when a task dies")
    .option("--no-pause-on-dead", "go on past a dead task")
    .option("--reset <setting>", "take one setting away; may be repeated", repeated);

  withRotation(
    inGroups(
      groups,
      "secrets <group>",
      "print the secrets that sign an endpoint's deliveries, newest first",
      "belfry groups secrets customer-7 -q orders --rotate",
      async (
        { belfry, out },
        name: string,
        { queue, rotate, overlap }: Rotation & { queue: string; rotate?: true },
      ) => {
        const inIt = belfry.queue(queue).groups;
        const secrets = await (rotate ? inIt.rotateSigningSecret(name, { overlap }) : inIt.signingSecrets(name));
        if (secrets.length === 0) warn("That group has none. It gets one with its --url.");
        await out.one({ secrets }, secrets.join(" "));
      },
    ),
  );

  inGroups(
    groups,
    "test <group>",
    "send one signed test delivery now; it fails unless that succeeds",
    "belfry groups test customer-7 -q orders",
    async ({ belfry, out }, name: string, { queue, payload }: { queue: string; payload?: string }) => {
      const result = await belfry.queue(queue).groups.test(name, { payload: jsonOf("--payload", payload) });
      await out.one(result);
      return result.succeeded ? EXIT.ok : EXIT.failed;
    },
  ).option("--payload <json>", "the JSON to deliver");

  for (const action of Object.keys(ACTIONS) as (keyof typeof ACTIONS)[]) {
    inGroups(
      groups,
      `${action} <group>`,
      ACTIONS[action],
      `belfry groups ${action} customer-7 -q orders`,
      async ({ belfry, out }, name: string, { queue }: { queue: string }) =>
        out.one(await belfry.queue(queue).groups[action](name)),
    );
  }
}
