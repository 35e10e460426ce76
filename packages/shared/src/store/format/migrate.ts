import { type Log, SetupError } from "@belfry/shared/platform";
import { type AuditEntry, appendAudit } from "../ops/audit/audit.ts";
import { FORMAT, readJson, type Store, swap } from "../runtime/index.ts";
import { checkFormat, type Format, readFormat } from "./format.ts";
import { STEPS } from "./steps/steps.ts";

/** Shuts out the scripts of every earlier format. */
async function raiseFences(store: Store): Promise<void> {
  const raise = (key: string): Promise<boolean> => swap(store, key, { new: String(FORMAT) });
  // This one comes first, since it tells the next process that there is no way back.
  await raise(store.keys.meta("fence"));
  await Promise.all(store.keys.partitions.map((partition) => raise(store.keys.ofPartition(partition, "fence"))));
}

/** The newest format that some process has begun to bring. Older ones may then be alive, and unable to work. */
export const readFence = async (store: Store) => (await readJson<number>(store, "get", store.keys.meta("fence"))) ?? 0;

/** Makes a store where there is none, and answers the format that it then has: another process may have been first. */
export async function createStore(store: Store): Promise<Format> {
  await raiseFences(store);
  for (const step of STEPS) await step.take(store);
  const ours: Format = {
    version: FORMAT,
    partitions: store.keys.partitions.length,
    isTest: store.clock.isTest || undefined,
  };
  return (await readJson<Format>(store, "set", store.keys.meta("format"), JSON.stringify(ours), "NX", "GET")) ?? ours;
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
    // Unless another process has got as far.
    const [old, next] = [step.to - 1, step.to].map((version) => JSON.stringify({ ...found, version }));
    isFirst = await swap(store, store.keys.meta("format"), { old, new: next as string });
  }
  if (isFirst) {
    const entry = { key: asker.key, action: "cluster.upgrade", queue: null, detail: { ...formats, by: asker.by } };
    log.info({ audit: entry }, `The store is migrated from format ${found.version} to ${FORMAT}.`);
    await appendAudit(store, "audit", [entry]);
  }
  return formats;
}
