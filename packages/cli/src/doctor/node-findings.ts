import { countReplicas, type ServerInfo, type Usage } from "@belfry/shared/platform";
import { adviceOn, kvrocksNeeds, kvrocksRefusal } from "@belfry/shared/store";
import { type Finding, finding } from "./finding.ts";

/** What doctor has read of one server of the store. */
export interface Node {
  name: string;
  info: ServerInfo;
  minReplicas: number;
  /** Writes go on without a replica once none is listed. */
  isElastic: boolean;
  /** "unknown" where the server does not say. */
  setting(name: string): Promise<string>;
}

const mebibytes = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MiB`;

export function replicasFinding({ name, info, minReplicas, isElastic }: Node): Finding {
  const replicas = countReplicas(info);
  return finding(
    `${name} replicas`,
    isElastic || minReplicas === 0 || replicas > minReplicas,
    `${replicas} online`,
    `Run ${minReplicas + 1}, so that writes go on when a node fails.`,
    replicas < minReplicas ? "problem" : "warning",
  );
}

export function roomFinding({ name }: Node, { medium, usedBytes, limitBytes }: Usage): Finding {
  return finding(
    `${name} ${medium}`,
    limitBytes === 0 || usedBytes < 0.8 * limitBytes,
    `${mebibytes(usedBytes)} used of ${limitBytes ? mebibytes(limitBytes) : "no limit"}`,
    `${medium === "disk" ? "Give it more disk or a higher max-db-size" : "Raise maxmemory"}, shorten retention, or purge dead tasks.`,
    usedBytes > limitBytes ? "problem" : "warning",
  );
}

export async function redisFindings({ name, info, minReplicas, setting }: Node): Promise<Finding[]> {
  const fsync = await setting("appendfsync");
  const hasFile = info.aof_enabled === "1";
  const restsOnReplicas = !hasFile && minReplicas > 0 && countReplicas(info) >= minReplicas;
  return [
    finding(
      name,
      Number.parseInt(info.redis_version ?? "", 10) >= 7 && info.role === "master",
      `version ${info.redis_version}, role ${info.role}`,
      "Name a primary of Redis 7.0 or later in BELFRY_REDIS_URL.",
    ),
    finding(
      `${name} persistence`,
      hasFile && info.aof_last_write_status === "ok",
      hasFile
        ? `append-only file, last write ${info.aof_last_write_status}`
        : `no append-only file, so ${restsOnReplicas ? "tasks last only while one node is up" : "a restart loses tasks"}`,
      "Set `appendonly yes`, and see that its disk has room. Where a service has no such file, use replicas with automatic failover and BELFRY_REDIS_MIN_REPLICAS=1.",
      restsOnReplicas ? "warning" : "problem",
    ),
    finding(
      `${name} durability`,
      fsync === "always" || minReplicas > 0,
      `appendfsync ${fsync}, and writes wait for ${minReplicas} replicas`,
      "A power cut can lose the last writes. Set `appendfsync always`, or add replicas and set BELFRY_REDIS_MIN_REPLICAS=1.",
      "warning",
    ),
    finding(
      `${name} eviction`,
      !info.maxmemory_policy?.startsWith("allkeys"),
      `maxmemory-policy ${info.maxmemory_policy}`,
      "It would drop tasks. Set `maxmemory-policy noeviction`.",
    ),
  ];
}

export async function kvrocksFindings({ name, info, setting }: Node): Promise<Finding[]> {
  const refusal = kvrocksRefusal(info);
  const settings = kvrocksNeeds(info).map(async (need) => {
    const value = await setting(need.name);
    const result = need.isFatal && value !== "unknown" ? "problem" : "warning";
    return finding(`${name} ${need.name}`, value === need.value, value, adviceOn(need), result);
  });
  return [
    finding(
      name,
      !refusal && info.role === "master",
      `version ${info.kvrocks_version}, role ${info.role}`,
      refusal ?? "Name the primary in BELFRY_REDIS_URL.",
    ),
    ...(await Promise.all(settings)),
    finding(
      `${name} storage`,
      Number(info.num_background_errors ?? 0) === 0,
      `${info.num_background_errors} failed flushes or compactions since its start`,
      "Its log says why. The usual cause is a full disk.",
      "warning",
    ),
  ];
}
