import { counter } from "@belfry/shared/platform";

export type PollerCounters = Record<
  "covers" | "interruptions" | "trimmedEarly" | "occurrences" | "passedOver" | "woken" | "deadByDependency",
  ReturnType<typeof counter>
>;

export function pollerCounters(): PollerCounters {
  return {
    covers: counter(
      "belfry_covers_total",
      "Times that this poller stood in for another, in one partition for a second.",
    ),
    interruptions: counter("belfry_interruptions_total", "Attempts whose worker went silent."),
    trimmedEarly: counter(
      "belfry_trimmed_early_total",
      "Finished tasks erased before their retention ended, because Redis was nearly full.",
    ),
    woken: counter("belfry_woken_total", "Tasks whose wait has ended, by what they waited on.", {
      waiting_on: ["hours", "tasks"],
    }),
    deadByDependency: counter(
      "belfry_dependency_deaths_total",
      "Waiting tasks that died because one of their members failed.",
    ),
    occurrences: counter("belfry_occurrences_total", "Tasks that schedules created."),
    passedOver: counter(
      "belfry_schedule_skips_total",
      "Times that a schedule left out occurrences, by the setting that said so.",
      { reason: ["misfire", "overlap"] },
    ),
  };
}
