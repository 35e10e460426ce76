import { Counter, Gauge, Histogram, Registry } from "prom-client";

/** This process's metrics. */
export const registry = new Registry();

/** At most one label, with all of its values. So a metric is bounded, and each series is there from the start. */
type Label = Record<string, readonly string[]>;

function seriesOf(label: Label): Record<string, string>[] {
  return Object.entries(label).flatMap(([name, values]) => values.map((value) => ({ [name]: value })));
}

export function counter(name: string, help: string, label: Label = {}): Counter {
  const metric = new Counter({ name, help, labelNames: Object.keys(label), registers: [registry] });
  for (const series of seriesOf(label)) metric.inc(series, 0);
  return metric;
}

export function histogram(name: string, help: string, buckets: number[], label: Label = {}): Histogram {
  const metric = new Histogram({ name, help, buckets, labelNames: Object.keys(label), registers: [registry] });
  for (const series of seriesOf(label)) metric.zero(series);
  return metric;
}

/** `read` is asked at each scrape. */
export function gauge(name: string, help: string, read: () => number): void {
  const metric: Gauge = new Gauge({ name, help, registers: [registry], collect: () => metric.set(read()) });
}

export interface Reading {
  name: string;
  help: string;
  series: [labels: Record<string, string>, value: number][];
}

/** Gauges that were read elsewhere, in Prometheus's text format. */
export function renderReadings(readings: Reading[]): Promise<string> {
  const passing = new Registry();
  for (const { name, help, series } of readings) {
    const metric = new Gauge({
      name,
      help,
      labelNames: Object.keys(series[0]?.[0] ?? { none: "" }),
      registers: [passing],
    });
    for (const [labels, value] of series) metric.set(labels, value);
  }
  return passing.metrics();
}

export const errors = counter("belfry_errors_total", "Failed calls to a server, and faults of Belfry's own.", {
  source: ["redis", "kafka", "etcd", "belfry"],
});
