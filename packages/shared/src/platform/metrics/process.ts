import { getHeapSpaceStatistics } from "node:v8";
import { counter, gauge, registry } from "./registry.ts";

/**
 * Declares what every service exports, and answers the function that renders a scrape. prom-client's own set is left
 * out: it keeps a 10 ms timer, which is most of what an idle service would cost.
 */
export function exportProcess(clock: { offsetMs(): number }): () => Promise<string> {
  gauge("belfry_clock_offset_seconds", "How far this host's date is ahead of Redis's.", () => clock.offsetMs() / 1000);
  gauge("process_resident_memory_bytes", "Resident memory.", process.memoryUsage.rss);
  gauge(
    "belfry_young_heap_bytes",
    "The part of resident memory that V8 keeps for new objects. Under load it grows to a limit of V8's.",
    () => getHeapSpaceStatistics().find((space) => space.space_name === "new_space")?.physical_space_size ?? 0,
  );
  const cpu = counter("process_cpu_seconds_total", "User and system CPU time.");
  return () => {
    const { user, system } = process.cpuUsage();
    cpu.reset();
    cpu.inc((user + system) / 1e6);
    return registry.metrics();
  };
}
