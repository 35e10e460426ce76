import type { Store } from "../store.ts";

type ServerInfo = Record<string, string>;

/** `INFO` of the node that holds `key`. Managed servers often block `CONFIG`, but not this. */
export async function serverInfo(store: Store, key: string, ...sections: string[]): Promise<ServerInfo> {
  const text = String(await store.redis.command(key, "info", ...sections));
  return Object.fromEntries([...text.matchAll(/^(\w+):(.*)$/gm)].map(([, name, value]) => [name, value]));
}

/** One key on each node that holds any of the store. */
export function keyOnEachNode({ redis, keys }: Store): string[] {
  const all = [keys.meta("format"), ...keys.partitions.map((id) => keys.ofPartition(id, "heads"))];
  return redis.groupByNode(all).map(([first]) => first as string);
}

/** Whether every node answers, and has the replicas that writes will wait for. */
export async function storeIsReady(store: Store): Promise<boolean> {
  const { minReplicas } = store.redis.settings;
  try {
    const nodes = await Promise.all(keyOnEachNode(store).map((key) => serverInfo(store, key, "replication")));
    const online = (node: ServerInfo): number => Object.values(node).filter((line) => /state=online/.test(line)).length;
    return nodes.every((node) => node.role === "master" && online(node) >= minReplicas);
  } catch {
    return false;
  }
}

/** The memory of the node that holds `key`, as its limit counts it. A limit of 0 is none. */
export async function memoryOf(store: Store, key: string): Promise<{ usedBytes: number; limitBytes: number }> {
  const info = await serverInfo(store, key, "memory");
  return {
    usedBytes: Number(info.used_memory) - Number(info.mem_not_counted_for_evict ?? 0),
    limitBytes: Number(info.maxmemory ?? 0),
  };
}
