import { type Log, SetupError } from "@belfry/shared/platform";
import { type AuditEntry, appendAudit } from "../ops/audit/audit.ts";
import { metaScript } from "../runtime/script.ts";
import { readJson, type Store } from "../runtime/store.ts";
import { FORMAT } from "../runtime/version.ts";
import { checkFormat, type Format, readFormat } from "./format.ts";
import { STEPS } from "./steps/steps.ts";

const raiseFence = metaScript<void>("raise-fence", { acknowledges: true });
const raiseFormat = metaScript<{ version: number; text: string }, boolean>("raise-format", { acknowledges: true });

async function raiseFences(store: Store): Promise<void> {
  // This one comes first, since it tells the next process that there is no way back.
  await raiseFence(store);
  await Promise.all(
    store.keys.partitions.map((id) => raiseFence(store, undefined, (name) => store.keys.ofPartition(id, name))),
  );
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
    isFirst = await raiseFormat(store, { version: step.to, text: JSON.stringify({ ...found, version: step.to }) });
  }
  if (isFirst) {
    const entry = { key: asker.key, action: "cluster.upgrade", queue: null, detail: { ...formats, by: asker.by } };
    log.info({ audit: entry }, `The store is migrated from format ${found.version} to ${FORMAT}.`);
    await appendAudit(store, "audit", [entry]);
  }
  return formats;
}
