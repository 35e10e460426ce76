import type { GroupSettings, Queue, QueueSettings } from "@belfry/client";
import { readJson } from "@belfry/shared/input";
import type { Command } from "commander";
import { type Define, wholeNumber } from "./action.ts";
import { addCredentials, type CredentialOptions, refuseLoss, withCredentials, withRotation } from "./credentials.ts";
import { breakerOf } from "./groups.ts";
import {
  contentOf,
  countPer,
  type DeliveryOptions,
  limitOption,
  rateOf,
  repeated,
  resetsOf,
  withDelivery,
} from "./options.ts";
import { toJson } from "./output.ts";

interface SetOptions
  extends DeliveryOptions,
    CredentialOptions,
    Pick<
      QueueSettings,
      | "concurrency"
      | "rate"
      | "spread"
      | "retention"
      | "deadRetention"
      | "maxTasks"
      | "pull"
      | "lease"
      | "keepPayloads"
      | "keepResponse"
    > {
  groupConcurrency?: number;
  groupRate?: GroupSettings["rate"];
  groupOrdered?: boolean;
  groupBreaker?: [number, string];
  groupPauseAfter?: string;
  groupPauseOnDead?: boolean;
  allowTarget?: string[];
  breaker?: [number, string];
  bundle?: number;
  bundleWait?: string;
  settings?: string;
  reset?: string[];
}

function settingsOf(
  {
    rate,
    breaker,
    bundle,
    bundleWait,
    settings = "{}",
    reset,
    keepPayloads,
    keepResponse,
    allowTarget: allowedTargets,
    concurrency,
    spread,
    retention,
    deadRetention,
    maxTasks,
    pull,
    lease,
    groupConcurrency,
    groupRate,
    groupOrdered,
    ...delivery
  }: SetOptions,
  before: QueueSettings | undefined,
): QueueSettings {
  const perGroup = JSON.parse(
    JSON.stringify({
      concurrency: groupConcurrency,
      rate: groupRate,
      ordered: groupOrdered,
      pauseOnDead: delivery.groupPauseOnDead,
      breaker: breakerOf(delivery.groupBreaker, delivery.groupPauseAfter, before?.perGroup?.breaker),
    }),
  );
  const content = contentOf(delivery);
  const given = {
    ...content,
    hours: content.hours && { ...before?.hours, ...content.hours },
    target: addCredentials(content.target, delivery),
    ...{ concurrency, rate, spread, retention, deadRetention, maxTasks, pull, lease },
    ...{ keepPayloads, keepResponse, allowedTargets },
    perGroup: Object.keys(perGroup).length > 0 ? { ...before?.perGroup, ...perGroup } : undefined,
    bundle: (bundle ?? bundleWait) && { max: bundle ?? before?.bundle?.max, wait: bundleWait ?? before?.bundle?.wait },
    breaker: breaker && { failures: breaker[0], cooldown: breaker[1] },
    ...resetsOf(reset),
  };
  return { ...JSON.parse(toJson(readJson(settings))), ...JSON.parse(JSON.stringify(given)) };
}

async function* withShortTargets(queues: AsyncIterable<Queue>): AsyncGenerator<Queue> {
  for await (const { target, ...queue } of queues)
    yield { ...queue, target: target && "url" in target ? { url: target.url } : target };
}

export function addQueueCommands(program: Command, define: Define): void {
  const queues = program.command("queues").description("see, set up, pause and delete queues");

  define(queues, "list", "list queues", "belfry queues list", ({ belfry, out }, { limit }: { limit?: number }) =>
    out.many(
      out.asJson ? belfry.listQueues() : withShortTargets(belfry.listQueues()),
      ["name", "paused", "pull", "target", "rate", "concurrency"],
      limit,
    ),
  ).addOption(limitOption());

  define(
    queues,
    "get <name>",
    "show a queue's settings and counts",
    "belfry queues get orders",
    async ({ belfry, out }, name: string) => out.one(await belfry.queue(name).get()),
  );

  const set = withDelivery(
    define(
      queues,
      "set <name>",
      "change a queue's settings, and create it if need be",
      "belfry queues set orders --url http://localhost:9000/expire --rate 10/1s --reset concurrency",
      async ({ belfry, out }, name: string, options: SetOptions) => {
        const queue = belfry.queue(name);
        const before = await queue
          .get()
          .catch((error) => (error.code === "queue_not_found" ? undefined : Promise.reject(error)));
        const settings = settingsOf(options, before);
        refuseLoss(before?.target, settings.target, options);
        await out.one(
          await queue
            .update(settings)
            .catch((error) => (error.code === "queue_not_found" ? queue.put(settings) : Promise.reject(error))),
        );
      },
    ),
  );
  withCredentials(set)
    .option("--pull", "deliver nothing, and let `belfry work` or your own processes take the tasks")
    .option("--no-pull", "deliver to a target")
    .option("--lease <duration>", "how long an open attempt lasts without a heartbeat")
    .option("--rate <count/duration>", "the most starts in that long", rateOf)
    .option("--concurrency <count>", "the most attempts at once", wholeNumber(1, 1_000_000))
    .option("--breaker <failures/cooldown>", "hold the tasks after that many failures in a row", countPer)
    .option("--group-concurrency <count>", "the most attempts of one group at once", wholeNumber(1, 1_000_000))
    .option("--group-rate <count/duration>", "the most starts of one group in that long", rateOf)
    .option("--group-ordered", "a task that has started keeps its group waiting until it ends")
    .option("--no-group-ordered", "a group goes on while a task waits for its retry")
    .option("--group-breaker <failures/cooldown>", "hold a group's tasks after that many failures in a row", countPer)
    .option("--group-pause-after <duration>", "pause a group whose breaker has seen only failures for this long")
    .option("--group-pause-on-dead", "pause a group when one of its tasks dies")
    .option("--no-group-pause-on-dead", "a group goes on past a dead task")
    .option("--allow-target <entry>", "where targets may lead, such as public; repeat it for the whole list", repeated)
    .option("--keep-payloads", "succeeded tasks keep large payloads too, for a replay")
    .option("--keep-response", "succeeded tasks keep their answers")
    .option("--bundle <count>", "send up to this many tasks in one request", wholeNumber(2, 1000))
    .option("--bundle-wait <duration>", "how long a group's request waits to fill")
    .option("--spread <duration>", "scatter new tasks over this long")
    .option("--retention <duration>", "how long finished tasks are kept")
    .option("--dead-retention <duration>", "how long dead tasks are kept")
    .option("--max-tasks <count>", "refuse new tasks beyond about this many", wholeNumber(1, 1e12))
    .option("--settings <json>", "any settings, as the api takes them")
    .option("--reset <setting>", "put a setting back to its default; may be repeated", repeated);

  define(
    queues,
    "pause <name>",
    "start no more of its attempts",
    "belfry queues pause orders",
    async ({ belfry, out }, name: string) => out.one(await belfry.queue(name).pause(), `${name} is paused.`),
  );
  define(
    queues,
    "resume <name>",
    "start them again",
    "belfry queues resume orders",
    async ({ belfry, out }, name: string) =>
      out.one(await belfry.queue(name).resume(), `${name} has no pause of its own now.`),
  );

  define(
    queues,
    "forecast <name>",
    "count the tasks that come due in each step",
    "belfry queues forecast orders --step 6h",
    async ({ belfry, out }, name: string, period: object) =>
      out.many(await belfry.queue(name).forecast(period), ["at", "count"], 500),
  )
    .option("--from <time>", "now by default")
    .option("--to <time>", "a day later by default")
    .option("--step <duration>", "such as 1h")
    .option("--timezone <zone>", "places a time that has no offset");

  const secrets = define(
    queues,
    "secrets <name>",
    "print the secrets that sign its deliveries, newest first",
    "belfry queues secrets orders\nbelfry queues secrets orders --rotate --overlap 1h",
    async ({ belfry, out }, name: string, { rotate, overlap }: { rotate?: boolean; overlap?: string }) => {
      const queue = belfry.queue(name);
      const inUse = await (rotate ? queue.rotateSigningSecret({ overlap }) : queue.signingSecrets());
      await out.one({ secrets: inUse }, inUse.join(" "));
    },
  );
  withRotation(secrets);

  define(
    queues,
    "delete <name>",
    "delete a queue",
    "belfry queues delete orders --force",
    async ({ belfry, out }, name: string, options: { force?: boolean }) => {
      await belfry.queue(name).delete(options);
      await out.one({ name, deleted: true }, `${name} is deleted.`);
    },
  ).option("--force", "erase its tasks and schedules too");
}
