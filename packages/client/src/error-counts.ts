import type { ErrorCount } from "./types.ts";

/** Makes one count for each kind of those that the pages of `tasks.errors` gave, the commonest first. */
export function addUpErrors(counts: Iterable<ErrorCount>): ErrorCount[] {
  const byKind = new Map<string, ErrorCount>();
  for (const one of counts)
    byKind.set(one.errorKind, { ...one, count: one.count + (byKind.get(one.errorKind)?.count ?? 0) });
  return [...byKind.values()].sort((a, b) => b.count - a.count);
}
