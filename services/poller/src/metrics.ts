import { counter } from "@belfry/shared/platform";

export type PollerCounters = Record<
  "interruptions" | "trimmedEarly" | "occurrences" | "passedOver",
  ReturnType<typeof counter>
>;

export function pollerCounters(): PollerCounters {
  return {
    interruptions: counter("belfry_interruptions_total", "Attempts whose worker went silent."),
    trimmedEarly: counter(
      "belfry_trimmed_early_total",
      "Finished tasks erased before their retention ended, because Redis was nearly full.",
    ),
    occurrences: counter("belfry_occurrences_total", "Tasks that schedules created."),
    passedOver: counter(
      "belfry_schedule_skips_total",
      "Times that a schedule left out occurrences, by the setting that said so.",
      { reason: ["misfire", "overlap"] },
    ),
  };
}
