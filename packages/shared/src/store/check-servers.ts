import {
  countReplicas,
  isKvrocks,
  messageOf,
  replicasWanted,
  type ServerInfo,
  SetupError,
  StoreUnavailable,
} from "@belfry/shared/platform";
import { keyOnEachNode, serverInfo, serverSetting } from "./ops/reports/server-info.ts";
import { adviceOn, kvrocksNeeds, kvrocksRefusal } from "./runtime/disk/needs.ts";
import { metaScript, type Store } from "./runtime/index.ts";

const findDenied = metaScript<string[][], string[]>("check-rights");

const isDenied = (error: unknown): boolean => messageOf(error).startsWith("NOPERM");

const lacksRights = (what: string): SetupError =>
  new SetupError(
    `The user in BELFRY_REDIS_URL lacks rights: ${what}. docs/guides/deployment.md has the ACL that Belfry needs.`,
  );

/** Scripts do not roll back, so one that met a missing right would be left half done. This asks for one of each kind. */
async function checkRights(store: Store): Promise<void> {
  const [meta, key] = [store.keys.meta("permits"), store.keys.ofPartition(0, "timers")];
  const commands = [
    ["TIME"],
    ["EVALSHA", "", "0"],
    ["PUBLISH", key, ""],
    ["SUBSCRIBE", meta],
    ["SET", meta, ""],
    ["HSET", key, "", ""],
    ["SADD", key, ""],
    ["ZADD", key, "0", ""],
    ["ZRANGE", key, "0", "0"],
    ["RENAME", key, key],
    ["UNLINK", key],
  ];
  const denied = await findDenied(store, commands);
  if (denied.length > 0) throw lacksRights(`it may not run ${denied.join(", ")} on Belfry's keys or channels`);
}

async function checkKvrocks(store: Store, info: ServerInfo): Promise<string[]> {
  // It takes SELECT, and ignores it.
  if (store.redis.settings.url.db !== 0)
    throw new SetupError(
      "Kvrocks has no numbered databases. Leave the number out of BELFRY_REDIS_URL, and set BELFRY_NAMESPACE.",
    );
  const warnings: string[] = [];
  for (const need of kvrocksNeeds(info)) {
    if (((await serverSetting(store, store.keys.meta("format"), need.name)) ?? need.value) === need.value) continue;
    if (need.isFatal) throw new SetupError(adviceOn(need));
    warnings.push(adviceOn(need));
  }
  return warnings;
}

function refuseNode(store: Store, info: ServerInfo): void {
  const { topology } = store.redis.settings.url;
  // Valkey has its own name for the mode.
  const {
    redis_version: version = "",
    maxmemory_policy: policy = "",
    redis_mode: mode = info.server_mode,
    role,
  } = info;
  if (mode === "sentinel")
    throw new SetupError("BELFRY_REDIS_URL names a sentinel. Write it as redis+sentinel://host:port/master.");
  const refusal = isKvrocks(info) && kvrocksRefusal(info);
  if (refusal) throw new SetupError(refusal);
  if (!isKvrocks(info) && Number.parseInt(version, 10) < 7)
    throw new SetupError(`Belfry needs Redis 7.0 or later, and found ${version}.`);
  // Belfry's data has no TTL, so the volatile policies cannot touch it.
  if (policy.startsWith("allkeys"))
    throw new SetupError(`Redis has maxmemory-policy ${policy}, which would drop tasks. Set it to noeviction.`);
  if (mode === "cluster" && topology !== "cluster")
    throw new SetupError("BELFRY_REDIS_URL names a node of a Redis Cluster. Begin it with redis+cluster://.");
  if (role === "slave" && topology === "single")
    throw new SetupError(
      "BELFRY_REDIS_URL names a replica. Name the primary, or its sentinels with redis+sentinel://.",
    );
}

/** Runs a command that changes nothing, to see that the server takes it. */
async function expectAnswer(store: Store, [name, ...args]: [string, ...number[]], complain: (why: string) => string) {
  await store.redis.command(store.keys.meta("format"), name, ...args).catch((error) => {
    throw error instanceof StoreUnavailable || isDenied(error) ? error : new SetupError(complain(messageOf(error)));
  });
}

/** For a server that is to get a new store. One that has a store is only warned of, so that its tasks still run. */
export async function refuseForgetful(store: Store): Promise<void> {
  const nodes = await Promise.all(keyOnEachNode(store).map((key) => serverInfo(store, key)));
  const keepsData = (node: ServerInfo): boolean =>
    isKvrocks(node) || node.aof_enabled === "1" || countReplicas(node) > 0;
  if (store.redis.settings.minReplicas || nodes.every(keepsData)) return;
  throw new SetupError(
    "This Redis has no append-only file and no replica, so its restart would lose tasks. Set `appendonly yes` in its configuration. If the tasks may be lost, as in a test, set BELFRY_REDIS_DISPOSABLE=true.",
  );
}

/** Refuses a server that could drop tasks, or that Belfry cannot use. Answers warnings about its settings. */
export async function checkServers(store: Store): Promise<string[]> {
  const { url, minReplicas } = store.redis.settings;
  try {
    const nodes = await Promise.all(keyOnEachNode(store).map((key) => serverInfo(store, key)));
    for (const node of nodes) refuseNode(store, node);
    // Where the database does not exist, ioredis carries on in number 0.
    if (url.db !== 0)
      await expectAnswer(
        store,
        ["select", url.db],
        (why) => `BELFRY_REDIS_URL names database ${url.db}, which Redis refuses: ${why}.`,
      );
    const kvrocks = nodes.find(isKvrocks);
    if (kvrocks) return await checkKvrocks(store, kvrocks);
    if (nodes.some((node) => replicasWanted(node, minReplicas) > 0))
      await expectAnswer(
        store,
        ["wait", 1, 1],
        (why) =>
          `BELFRY_REDIS_MIN_REPLICAS needs WAIT, which this Redis refuses: ${why}. Set it to 0 if the service confirms writes itself.`,
      );
    await checkRights(store);
    if (nodes.every((node) => node.aof_enabled === "1" || replicasWanted(node, minReplicas) > 0)) return [];
    return ["Redis has no append-only file, so its restart loses tasks. Set `appendonly yes`."];
  } catch (error) {
    throw isDenied(error) ? lacksRights(messageOf(error)) : error;
  }
}
