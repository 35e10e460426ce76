import { durationMs, isLimited, leftoversOf, opensAttempts, type Queue } from "@belfry/shared/model";
import { chunks } from "@belfry/shared/platform";
import { metaScript, readList, type Store, shardScript } from "../../runtime/index.ts";
import { storedLimits } from "../groups/limits.ts";
import { storedHours } from "../hours/hours.ts";
import { wakeHolders } from "../limits/permits.ts";
import { allQueueNames, readQueues } from "./document.ts";

const runCopy = shardScript<object>("copy", { acknowledges: true });
const runDelete = shardScript<{ version: number }>("delete", { acknowledges: true });
const noteCopied = metaScript<object>("copied");

/** Brings every partition up to this version of the queue. Safe to repeat, from any process. */
export async function copyQueue(store: Store, queue: Queue): Promise<void> {
  const { name, version, createdAtMs, settings, paused, phase } = queue;
  const deletes = phase === "deleting";
  const copy = {
    version,
    createdAtMs,
    retentionMs: settings.retention && durationMs(settings.retention),
    deadRetentionMs: settings.deadRetention && durationMs(settings.deadRetention),
    expiresAfterMs: settings.expiresAfter && durationMs(settings.expiresAfter),
    hasOnFailure: settings.onFailure && true,
    hasOnSuccess: settings.onSuccess && true,
    keepPayloads: settings.keepPayloads,
    pull: settings.pull,
    opensAttempts: opensAttempts(settings) || undefined,
    spreadMs: settings.spread && durationMs(settings.spread),
    origin: settings.target && "url" in settings.target ? new URL(settings.target.url).origin : undefined,
    perGroup: settings.perGroup && storedLimits(settings.perGroup),
    hours: storedHours(settings.hours),
    bundle: settings.bundle && {
      max: settings.bundle.max,
      waitMs: durationMs(settings.bundle.wait ?? "0s") || undefined,
    },
    paused,
    limited: isLimited(settings) || undefined,
    concurrency: settings.concurrency,
    intervalMs: settings.rate && durationMs(settings.rate.per) / settings.rate.limit,
    perMs: settings.rate && durationMs(settings.rate.per),
    breakerFailures: settings.breaker?.failures,
    cooldownMs: settings.breaker && durationMs(settings.breaker.cooldown),
  };
  const shards = store.keys.shardsOf(deletes ? leftoversOf(name, version) : name);
  const json = [JSON.stringify(copy)];
  await Promise.all(
    shards.map((one) => (deletes ? runDelete(store, one, { version }) : runCopy(store, one, copy, json))),
  );
  const noted = { name, version, deletes, maxTasks: settings.maxTasks };
  await Promise.all([noteCopied(store, noted), wakeHolders(store, name)]);
}

/** Finishes the copies of an api that died in the middle of them. New ones are left to their api, unless the clock has gone back. */
export async function finishCopies(store: Store): Promise<void> {
  const oldest = chunks(await readList(store, "zrange", store.keys.meta("queues_to_copy"), 0, 31, "WITHSCORES"), 2);
  const names = oldest.flatMap(([name = "", atMs]) => (Math.abs(store.clock.nowMs() - Number(atMs)) > 500 ? name : []));
  for (const queue of await readQueues(store, names)) if (queue) await copyQueue(store, queue);
}

/** Has `finishCopies` copy every queue again, since a partition has lost its copies. */
export async function copyAllAgain(store: Store): Promise<void> {
  for await (const names of allQueueNames(store))
    await store.redis.commandEvenIfFull(
      store.keys.meta("queues_to_copy"),
      "zadd",
      ...names.flatMap((name) => [0, name]),
    );
}
