// CPU quotas, with which a process stands for a small machine. They need root, and cgroup v1.
import { mkdirSync, rmdirSync, writeFileSync } from "node:fs";

const ROOT = "/sys/fs/cgroup/cpu";
/** Short, since a process that has used its quota stands still for the rest of one. */
const PERIOD_MICROS = 20_000;

/** Runs `work` while each of the pids has at most its share of a core. */
export async function withQuotas(shares: [pid: number, share: number][], work) {
  const made = [];
  try {
    for (const [pid, share] of shares) {
      const dir = `${ROOT}/belfry-bench-${pid}`;
      mkdirSync(dir);
      made.push([pid, dir]);
      writeFileSync(`${dir}/cpu.cfs_period_us`, String(PERIOD_MICROS));
      writeFileSync(`${dir}/cpu.cfs_quota_us`, String(share * PERIOD_MICROS));
      writeFileSync(`${dir}/cgroup.procs`, String(pid));
    }
    return await work();
  } finally {
    for (const [pid, dir] of made) {
      writeFileSync(`${ROOT}/cgroup.procs`, String(pid));
      rmdirSync(dir);
    }
  }
}
