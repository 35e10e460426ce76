export type ServerInfo = Record<string, string>;

/** A limit of 0 is none. */
export interface Usage {
  medium: "memory" | "disk";
  usedBytes: number;
  limitBytes: number;
}

/** Left free on Kvrocks's disk, or a quarter of a small one, for deliveries and compactions to go on. */
const RESERVE_BYTES = 2 * 2 ** 30;

export const readInfo = (reply: unknown): ServerInfo =>
  Object.fromEntries([...String(reply).matchAll(/^(\w+):(.*)$/gm)].map(([, name, value]) => [name, value]));

export const isKvrocks = (info: ServerInfo): boolean => info.kvrocks_version !== undefined;

/** Kvrocks lists only the replicas that follow its log, and gives them no state. */
export const countReplicas = (info: ServerInfo): number =>
  Object.entries(info).filter(([name, line]) => /^slave\d+$/.test(name) && !/state=(?!online)/.test(line)).length;

/** How many replicas a write waits for. */
export const replicasWanted = (info: ServerInfo, minReplicas: number | undefined): number =>
  minReplicas ?? Math.min(countReplicas(info), 1);

/** The replicas that have confirmed the log up to `offset`. */
export const countReplicasAt = (info: ServerInfo, offset: number): number =>
  Object.entries(info).filter(
    ([name, line]) => /^slave\d+$/.test(name) && Number(/offset=(\d+)/.exec(line)?.[1]) >= offset,
  ).length;

/** From the sections `memory` and `keyspace`. Belfry takes no new tasks once the limit is reached. */
export function usageOf(info: ServerInfo): Usage {
  if (info.disk_capacity === undefined) {
    const usedBytes = Number(info.used_memory) - Number(info.mem_not_counted_for_evict ?? 0);
    return { medium: "memory", usedBytes, limitBytes: Number(info.maxmemory ?? 0) };
  }
  const lessReserve = (bytes: number): number => Math.floor(bytes - Math.min(RESERVE_BYTES, bytes / 4));
  const ofDisk = { usedBytes: Number(info.used_disk_size), limitBytes: lessReserve(Number(info.disk_capacity)) };
  const ofQuota = { usedBytes: Number(info.used_db_size), limitBytes: lessReserve(Number(info.max_db_size) * 2 ** 30) };
  const roomIn = ({ usedBytes, limitBytes }: typeof ofDisk): number => limitBytes - usedBytes;
  return { medium: "disk", ...(ofQuota.limitBytes > 0 && roomIn(ofQuota) < roomIn(ofDisk) ? ofQuota : ofDisk) };
}
