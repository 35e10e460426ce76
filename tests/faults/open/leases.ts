import { groupBy } from "@belfry/shared/platform";

/** An open attempt, as its holder knew it. `fromMs` and `untilMs` are Belfry's own words. */
export interface Lease {
  id: string;
  /** Absent where Belfry never confirmed it. */
  fromMs?: number;
  untilMs?: number;
  /** Of a pushed one. */
  arrivedAtMs?: number;
  /** When its holder first sent an outcome. */
  reportedAtMs?: number;
  /** The reply to its take was lost. */
  isLost?: boolean;
}

export interface OpenTask {
  id: string;
  group?: string;
  runAtMs: number;
  /** Its first attempts fail, this many. */
  failures: number;
  /** What the api shows at the end. */
  final?: { state: string; attempts: number; result?: unknown };
}

export function leasesOf(events): Lease[] {
  return [...groupBy(events, ({ token }) => token).values()].map((told) => ({
    ...Object.assign({}, ...told.toReversed()),
    untilMs: Math.max(...told.flatMap(({ untilMs }) => untilMs ?? [])),
  }));
}

/** Those that began while another of the same task or ordered group was live, or after one of a later task. */
function clashes(leases: Lease[]): { broken: string; id: string }[] {
  const inOrder = leases.filter(({ fromMs }) => fromMs).sort((a, b) => a.fromMs - b.fromMs || a.id - b.id);
  return inOrder.slice(1).flatMap(({ id, fromMs }, index) => {
    const before = inOrder[index];
    if (fromMs < Math.min(before.untilMs, before.reportedAtMs ?? before.untilMs)) return { broken: "two-leases", id };
    return Number(id) < Number(before.id) ? { broken: "out-of-order", id } : [];
  });
}

/** Ids are positions in `tasks`, and rise with `runAtMs`. */
export function checkLeases(tasks: OpenTask[], leases: Lease[]): { broken: string; id: string }[] {
  const reported = new Set(leases.filter(({ reportedAtMs }) => reportedAtMs).map(({ id }) => id));
  const ofTasks = tasks.flatMap(({ id, failures, final }) => {
    if (final?.state !== "succeeded" || final.result !== id || !reported.has(id)) return { broken: "lost", id };
    return final.attempts === failures + 1 ? [] : { broken: "used-an-attempt", id };
  });
  const early = leases.filter(({ id, fromMs, arrivedAtMs }) => (arrivedAtMs ?? fromMs) < tasks[id].runAtMs);
  return [
    ...ofTasks,
    ...early.map(({ id }) => ({ broken: "early", id })),
    ...[...groupBy(leases, ({ id }) => tasks[id].group ?? id).values()].flatMap(clashes),
  ];
}
