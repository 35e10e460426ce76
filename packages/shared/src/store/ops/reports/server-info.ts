import { countReplicas, readInfo, type ServerInfo, type Usage, usageOf } from "@belfry/shared/platform";
import type { Store } from "../../runtime/index.ts";

/** `INFO` of the node that holds `key`. Managed servers often block `CONFIG`, but not this. */
export async function serverInfo(store: Store, key: string, ...sections: string[]): Promise<ServerInfo> {
  return readInfo(await store.redis.command(key, "info", ...sections));
}

/** A setting of that node. Undefined where `CONFIG` is refused. */
export function serverSetting(store: Store, key: string, name: string): Promise<string | undefined> {
  return store.redis.command(key, "config", "get", name).then(
    (reply) => (reply as Buffer[])[1]?.toString(),
    () => undefined,
  );
}

/** One key on each node that holds any of the store. */
export function keyOnEachNode({ redis, keys }: Store): string[] {
  const all = [keys.meta("format"), ...keys.partitions.map((id) => keys.ofPartition(id, "timers"))];
  return redis.groupByNode(all).map(([first]) => first as string);
}

/** Whether every node answers, and has the replicas that writes will wait for. */
export async function storeIsReady(store: Store): Promise<boolean> {
  const { minReplicas = 0 } = store.redis.settings;
  try {
    const nodes = await Promise.all(keyOnEachNode(store).map((key) => serverInfo(store, key, "replication")));
    return nodes.every((node) => node.role === "master" && countReplicas(node) >= minReplicas);
  } catch {
    return false;
  }
}

/** The memory or the disk of the node that holds `key`, as its limit counts it. */
export async function usageOfNode(store: Store, key: string): Promise<Usage> {
  return usageOf(await serverInfo(store, key, "memory", "keyspace"));
}
