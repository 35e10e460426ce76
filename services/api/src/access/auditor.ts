import { limits } from "@belfry/shared/model";
import { coalesce, counter, messageOf } from "@belfry/shared/platform";
import { type AuditEntry, appendAudit, SCRIPT_TASKS, type Trail, trailOf } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";

export type Auditor = (entry: AuditEntry) => Promise<void>;

/** Leaves out the longest fields, until it fits. */
function bounded(detail: object): object {
  const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? "");
  if (bytesOf(detail) <= limits.auditDetailBytes) return detail;
  const [[longest]] = Object.entries(detail).sort(([, a], [, b]) => bytesOf(b) - bytesOf(a)) as [[string, unknown]];
  return bounded({ ...detail, [longest]: undefined, isPartial: true });
}

/** Writes an entry to the log whole, and then to the store. The change is made by then, so it never throws. */
export function auditor({ store, log }: Pick<ApiContext, "store" | "log">): Auditor {
  const unstored = counter("belfry_audit_unstored_total", "Audit entries that reached only the log.");
  const append = coalesce({
    keyOf: String,
    maxItems: SCRIPT_TASKS,
    run: (trail: Trail, entries: AuditEntry[]) => appendAudit(store, trail, entries).then(() => []),
  });
  return async (entry) => {
    log.info({ audit: entry }, `audit: ${entry.action}`);
    await append(trailOf(entry), { ...entry, detail: bounded(entry.detail) }).catch((error) => {
      unstored.inc();
      log.warn(`an audit entry may be only in this log: ${messageOf(error)}`);
    });
  };
}
