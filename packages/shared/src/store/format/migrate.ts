import { type Log, SetupError } from "@belfry/shared/platform";
import { type AuditEntry, appendAudit } from "../audit/audit.ts";
import { loadScript, run, runOnMeta } from "../lib/script.ts";
import type { Store } from "../store.ts";
import { checkFormat, type Format, readFormat } from "./format.ts";
import { toFormat2 } from "./steps/to-format-2.ts";
import { FORMAT } from "./version.ts";

const fenceScript = loadScript(new URL("./raise-fence.lua", import.meta.url), { acknowledges: true });
const formatScript = loadScript(new URL("./raise-format.lua", import.meta.url), { acknowledges: true });

/**
 * Each brings a store from the format before it. A step may be cut short anywhere. It may run in several processes at
 * once, and in a slow one after the others have begun to use the store. A new store is an empty one that has had them all.
 */
const STEPS = [{ to: 2, take: toFormat2 }];

async function raiseFences(store: Store): Promise<void> {
  const raise = (key: string): Promise<unknown> => run(store, fenceScript, [key], [FORMAT]);
  // This one comes first, since it tells the next process that there is no way back.
  await raise(store.keys.meta("fence"));
  await Promise.all(store.keys.partitions.map((partition) => raise(store.keys.ofPartition(partition, "fence"))));
}

/** The newest format that some process has begun to bring. Older ones may then be alive, and unable to work. */
export async function readFence({ redis, keys }: Store): Promise<number> {
  const key = keys.meta("fence");
  return Number(await redis.command(key, "get", key));
}

/** Makes a store where there is none, and answers the format that it then has: another process may have been first. */
export async function createStore(store: Store): Promise<Format> {
  await raiseFences(store);
  for (const step of STEPS) await step.take(store);
  const { redis, keys, clock } = store;
  const key = keys.meta("format");
  const ours: Format = { version: FORMAT, partitions: keys.partitions.length, isTest: clock.isTest || undefined };
  const theirs = await redis.command(key, "set", key, JSON.stringify(ours), "NX", "GET");
  return theirs ? JSON.parse(String(theirs)) : ours;
}

/** Shuts older processes out, and brings the store to this release's format. `asker` is for the audit trail. */
export async function migrate(
  store: Store,
  log: Log,
  asker: Pick<AuditEntry, "key"> & { by: string },
): Promise<{ format: number; previousFormat: number }> {
  const found = await readFormat(store);
  if (!found) throw new SetupError(`There is no store in the namespace ${store.keys.namespace} of this Redis.`);
  checkFormat(store, found);
  const formats = { format: FORMAT, previousFormat: found.version };
  if (found.version === FORMAT) return formats;

  await raiseFences(store);
  let isFirst = false;
  for (const step of STEPS.filter(({ to }) => to > found.version)) {
    await step.take(store);
    const raised = await runOnMeta(store, formatScript, [JSON.stringify({ ...found, version: step.to })]);
    isFirst = String(raised) === "first";
  }
  if (isFirst) {
    const entry = { key: asker.key, action: "cluster.upgrade", queue: null, detail: { ...formats, by: asker.by } };
    log.info({ audit: entry }, `The store is migrated from format ${found.version} to ${FORMAT}.`);
    await appendAudit(store, "audit", [entry]);
  }
  return formats;
}
