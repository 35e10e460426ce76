import { sleep } from "@belfry/shared/platform";
import { range } from "@belfry/tests/until";
import { figure, percent, printTable } from "./figures.ts";
import { meterCpu, residentMiB } from "./usage.ts";

/** A table of steps on one Belfry, each with what it cost Redis. */
export function stepReport(belfry) {
  const rows = [];
  return {
    /** `work` answers the step's result, in words. */
    async step(name: string, work: () => Promise<string>) {
      const meter = await belfry.redis.meterCalls();
      const result = await work();
      const { calls, slow, longestMs } = await meter();
      rows.push([name, result, `${slow} of ${figure(calls)}`, longestMs > 0 ? figure(longestMs) : "under 1"]);
      console.error(rows.at(-1).join(" | "));
    },
    note(name: string, result: string) {
      rows.push([name, result, "", ""]);
      console.error(`${name} | ${result}`);
    },
    print: () => printTable(["step", "result", "store calls of 20 ms or more", "longest, ms"], rows),
  };
}

export const describeLateness = ({ p50, p99, worst, early }) =>
  `p50 ${figure(p50)} ms, p99 ${figure(p99)} ms, worst ${figure(worst)} ms, ${early} early`;

/** For each of Belfry's services and for Redis, the busiest process's share of a core. */
export async function describeIdle({ pids: { Kafka: _kafka, etcd: _etcd, ...pids } }, forMs = 15_000) {
  const meters = Object.entries(pids).map(([name, all]) => [name, meterCpu({ ...all.map((pid) => [pid]) })]);
  await sleep(forMs);
  return meters
    .map(([name, read]) => `${name} ${percent(Math.max(...Object.values(read())) / 1000 / forMs)}`)
    .join(", ");
}

/** The new workers are not among those that are measured. */
export async function describeIdleWithTenWorkers(belfry) {
  await Promise.all(range(10 - belfry.pids.worker.length).map(() => belfry.addService("worker")));
  await sleep(3000);
  return describeIdle(belfry);
}

export const describeResident = ({ pids }) =>
  ["api", "poller", "worker"]
    .map((role) => `${role} ${Math.round(Math.max(...pids[role].map(residentMiB)))}`)
    .join(", ");
