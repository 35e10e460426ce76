import { rmSync } from "node:fs";
import { scratchDir } from "@belfry/tests/servers";
import { growingRedis } from "../../tests/faults/topologies/redis.ts";
import { deployOn, redisConfig } from "./belfry.ts";

/** A Belfry on a new Redis Cluster, and on the Kafka and etcd of `shared`. */
export async function startOnCluster(shared, primaries: number, url: string, roles?: string[]) {
  const dir = scratchDir();
  const cluster = await growingRedis(dir, primaries, redisConfig("everysec"));
  async function stop() {
    await Promise.all(cluster.nodes.map((node) => node.kill()));
    rmSync(dir, { recursive: true });
  }
  const infra = { env: { ...shared.env, ...cluster.env }, servers: {}, stop };
  const belfry = await deployOn(infra, "cluster", url, roles);
  return { ...belfry, cluster, pids: { ...belfry.pids, Redis: cluster.nodes.map(({ child }) => child.pid) } };
}
