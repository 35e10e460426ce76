// What processes and Redis have used. It reads /proc, so it needs Linux.
import { readFileSync } from "node:fs";
import { createClient, parseRedisUrl } from "@belfry/shared/platform";
import { until } from "@belfry/tests/until";

const MICROS_PER_TICK = 10_000;

/** In user and system mode, with the threads that have ended. */
function cpuMicros(pid: number) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) * MICROS_PER_TICK;
}

/** Begins to count. The answer gives the microseconds of CPU since then, for each name's pids together. */
export function meterCpu(pidsByName: Record<string, number[]>) {
  const total = (pids) => pids.reduce((sum, pid) => sum + cpuMicros(pid), 0);
  const before = Object.values(pidsByName).map(total);
  return () =>
    Object.fromEntries(Object.entries(pidsByName).map(([name, pids], index) => [name, total(pids) - before[index]]));
}

export const residentMiB = (pid: number) =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

export const peakResidentMiB = (pid: number) =>
  Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

export function podLimitMiB(role: string) {
  const limit = new RegExp(`kind: Deployment\n.*\n  name: belfry-${role}\n[^]*?"limits":{"memory":"(\\d+)([GM])i`);
  const [, amount, unit] = limit.exec(readFileSync("k8s/base/services.yaml", "utf8"));
  return amount * (unit === "G" ? 1024 : 1);
}

const SLOW_MICROS = 20_000;

export async function watchRedis(url: string) {
  const client = createClient({ url: parseRedisUrl(url), minReplicas: 0 }).on("error", () => undefined);
  await until(() => client.ping());
  const info = async (section) =>
    Object.fromEntries([...(await client.info(section)).matchAll(/^([\w|]+):(.*)$/gm)].map(([, ...pair]) => pair));
  return {
    client,
    info,
    usedBytes: async () => Number((await info("memory")).used_memory),
    /** Begins to count. Only scripts count as calls, and any slow command as a slow one, so the share errs low. */
    async meterCalls() {
      await client.config("SET", "slowlog-log-slower-than", 1000);
      await client.config("SET", "slowlog-max-len", 20_000);
      const countCalls = async () => Number(/calls=(\d+)/.exec((await info("commandstats")).cmdstat_evalsha)?.[1] ?? 0);
      const [callsBefore] = await Promise.all([countCalls(), client.slowlog("RESET")]);
      const micros = [];
      async function collect() {
        const [[, entries]] = await client.multi().slowlog("GET", -1).slowlog("RESET").exec();
        for (const [, , took] of entries) micros.push(took);
      }
      const collector = setInterval(() => collect().catch(() => undefined), 2000);
      return async () => {
        clearInterval(collector);
        await collect();
        const calls = (await countCalls()) - callsBefore;
        const slow = micros.filter((took) => took >= SLOW_MICROS).length;
        return { calls, slow, longestMs: micros.reduce((most, took) => Math.max(most, took), 0) / 1000 };
      };
    },
  };
}
