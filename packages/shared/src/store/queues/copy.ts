import { durationMs, isLimited, leftoversOf, opensAttempts, type Queue } from "@belfry/shared/model";
import { wakeWorkers } from "../flow/permits.ts";
import { storedLimits } from "../groups/limits.ts";
import { loadScript, runOnMeta, runOnShard } from "../lib/script.ts";
import type { Store } from "../store.ts";
import { readQueues } from "./document.ts";

const copyScript = loadScript(new URL("./copy.lua", import.meta.url), { acknowledges: true });
const deleteScript = loadScript(new URL("./delete.lua", import.meta.url), { acknowledges: true });
const copiedScript = loadScript(new URL("./copied.lua", import.meta.url), { acknowledges: false });

/** Brings every partition up to this version of the queue. Safe to repeat, from any process. */
export async function copyQueue(store: Store, { name, version, settings, paused, phase }: Queue): Promise<void> {
  const deletes = phase === "deleting";
  const copy = {
    version,
    retentionMs: settings.retention && durationMs(settings.retention),
    deadRetentionMs: settings.deadRetention && durationMs(settings.deadRetention),
    expiresAfterMs: settings.expiresAfter && durationMs(settings.expiresAfter),
    hasOnFailure: settings.onFailure && true,
    hasOnSuccess: settings.onSuccess && true,
    pull: settings.pull,
    opensAttempts: opensAttempts(settings) || undefined,
    spreadMs: settings.spread && durationMs(settings.spread),
    origin: settings.target && "url" in settings.target ? new URL(settings.target.url).origin : undefined,
    perGroup: settings.perGroup && storedLimits(settings.perGroup),
    paused,
    limited: isLimited(settings) || undefined,
    concurrency: settings.concurrency,
    intervalMs: settings.rate && durationMs(settings.rate.per) / settings.rate.limit,
    perMs: settings.rate && durationMs(settings.rate.per),
    breakerFailures: settings.breaker?.failures,
    cooldownMs: settings.breaker && durationMs(settings.breaker.cooldown),
  };
  await Promise.all(
    deletes
      ? store.keys
          .shardsOf(leftoversOf(name, version))
          .map((shard) => runOnShard(store, deleteScript, shard, { version }))
      : store.keys.shardsOf(name).map((shard) => runOnShard(store, copyScript, shard, copy)),
  );
  const noted = [name, version, deletes ? 1 : 0, settings.maxTasks ?? ""];
  await Promise.all([runOnMeta(store, copiedScript, noted), wakeWorkers(store, name)]);
}

/** Finishes the copies of an api that died in the middle of them. Newer ones are left to their api. */
export async function finishCopies(store: Store): Promise<void> {
  const key = store.keys.meta("queues_to_copy");
  const toMs = Math.floor(store.clock.nowMs()) - 500;
  const names = (await store.redis.command(key, "zrange", key, "-inf", toMs, "BYSCORE", "LIMIT", 0, 32)) as Buffer[];
  for (const queue of await readQueues(store, names.map(String))) if (queue) await copyQueue(store, queue);
}
