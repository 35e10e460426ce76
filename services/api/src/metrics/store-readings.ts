import { HOLDS, parentOf } from "@belfry/shared/model";
import { type Reading, StoreUnavailable, type Usage } from "@belfry/shared/platform";
import type { Overdue, Store } from "@belfry/shared/store";
import type { Survey } from "./survey.ts";

const NAMED_QUEUES = 20;

const up = (value: number): Reading => ({
  name: "belfry_store_up",
  help: "Whether this api could read Redis.",
  series: [[{}, value]],
});

function readings(
  store: Store,
  { census, failures, members, usage, nowMs }: Survey,
  mayName: (queue: string) => boolean,
): Reading[] {
  const plain = (name: string, help: string, value: number): Reading => ({ name, help, series: [[{}, value]] });
  const byHold = (measure: (all: Overdue[]) => number): Reading["series"] =>
    ["none", ...HOLDS].map((name) => [
      { waiting_on: name },
      measure(census.overdue.filter(({ hold = "none" }) => hold === name)),
    ]);
  const most = (series: Reading["series"]): Reading["series"] =>
    series
      .filter(([{ queue = "" }, value]) => value > 0 && mayName(parentOf(queue)))
      .sort(([, a], [, b]) => b - a)
      .slice(0, NAMED_QUEUES);
  const byNode = (medium: Usage["medium"], figure: "usedBytes" | "limitBytes"): Reading["series"] =>
    usage.filter((node) => node.medium === medium).map((node, index) => [{ node: String(index) }, node[figure]]);
  const owned = new Set(members.flatMap(({ partitions }) => partitions));
  return [
    up(1),
    plain("belfry_store_format", "The store's format.", store.format),
    plain("belfry_paused", "1 while everything is paused.", Number(store.isPaused)),
    {
      name: "belfry_overdue_tasks",
      help: "Tasks that are due and have not started, by the limit that holds them.",
      series: byHold((all) => all.reduce((sum, { tasks }) => sum + tasks, 0)),
    },
    {
      name: "belfry_overdue_age_seconds",
      help: "How long the oldest of those, or of the due schedules, has been due.",
      series: byHold((all) =>
        all.reduce((oldest, { oldestAtMs }) => Math.max(oldest, Math.round(nowMs - oldestAtMs) / 1000), 0),
      ),
    },
    plain(
      "belfry_overdue_is_partial",
      "1 when so many queues have work that only a sample was counted.",
      Number(census.isPartial),
    ),
    {
      name: "belfry_queue_overdue_tasks",
      help: "Overdue tasks, for the 20 queues that have most.",
      series: most(census.overdue.map(({ queue, hold = "none", tasks }) => [{ queue, waiting_on: hold }, tasks])),
    },
    plain(
      "belfry_failing_queues",
      "Queues whose last three attempts have failed, or whose last task has died.",
      failures.size,
    ),
    plain("belfry_dead_tasks", "Dead tasks that have not been redriven or purged.", census.dead),
    {
      name: "belfry_queue_dead_tasks",
      help: "Dead tasks, for the 20 queues that have most.",
      series: most([...census.deadByQueue].map(([queue, count]) => [{ queue }, count])),
    },
    plain(
      "belfry_partitions_unowned",
      "Partitions that no live poller holds the lease of.",
      store.keys.partitions.length - owned.size,
    ),
    {
      name: "belfry_store_memory_bytes",
      help: "Memory in use on each Redis primary.",
      series: byNode("memory", "usedBytes"),
    },
    {
      name: "belfry_store_memory_limit_bytes",
      help: "Each Redis primary's maxmemory, or 0.",
      series: byNode("memory", "limitBytes"),
    },
    {
      name: "belfry_store_disk_bytes",
      help: "Bytes in use on Kvrocks's disk, or of its max-db-size where that is nearer.",
      series: byNode("disk", "usedBytes"),
    },
    {
      name: "belfry_store_disk_limit_bytes",
      help: "The use from which new tasks are refused.",
      series: byNode("disk", "limitBytes"),
    },
  ];
}

/** With no `survey`, the store has not been checked yet. */
export async function storeReadings(
  store: Store,
  survey: Promise<Survey> | undefined,
  mayName: (queue: string) => boolean,
): Promise<Reading[]> {
  const surveyed = await survey?.catch((error) =>
    error instanceof StoreUnavailable ? undefined : Promise.reject(error),
  );
  return surveyed ? readings(store, surveyed, mayName) : [up(0)];
}
