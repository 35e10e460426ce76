import { createLog, parseRedisUrl } from "@belfry/shared/platform";
import { checkStore, connectStore, createTasks } from "@belfry/shared/store";
import { Redis } from "ioredis";
import { newNamespace } from "./namespace.ts";

export const SETS = ["due", "claimed", "running", "succeeded", "dead", "cancelled", "expired"];
export const PAST = { runAtMs: Date.UTC(2020, 0, 1) };
export const FUTURE = { runAtMs: Date.UTC(2090, 0, 1) };

/** The real store, with no service running on it. */
export async function openStore(
  url: string,
  { namespace = newNamespace(), partitions = 1, secretsKeys = undefined } = {},
) {
  const log = createLog("tests", "silent");
  const store = connectStore(
    { redis: { url: parseRedisUrl(url), minReplicas: 0 }, namespace, partitions, secretsKeys },
    log,
  );
  await checkStore(store, log, AbortSignal.timeout(30_000)).catch((error) => {
    store.redis.close();
    throw error;
  });
  return store;
}

const READ = { string: ["get"], hash: ["hgetall"], set: ["smembers"], zset: ["zrange", 0, -1], none: ["get"] };

/** Every value of a namespace, uncompressed. */
export async function dumpOf({ BELFRY_REDIS_URL, BELFRY_NAMESPACE }) {
  const redis = new Redis(BELFRY_REDIS_URL);
  const values = (await redis.keys(`${BELFRY_NAMESPACE}:*`)).map(async (key) => {
    const [name, ...args] = READ[await redis.type(key)];
    return JSON.stringify(await redis.call(name, key, ...args));
  });
  return (await Promise.all(values).finally(() => redis.disconnect())).join("\n");
}

export const draft = (id: string, more = {}) => ({
  id,
  when: PAST,
  spec: {},
  tags: [],
  payload: "",
  queueVersion: Number.MAX_SAFE_INTEGER,
  wantsTask: true,
  ...more,
});

export const put = async (store, shard, id, more?) => (await createTasks(store, shard, [draft(id, more)]))[0];

export async function members(store, shard, name: string) {
  const key = store.keys.ofShard(shard, name);
  const reply = await (name === "records"
    ? store.redis.command(key, "hkeys", key)
    : store.redis.command(key, "zrange", key, 0, -1));
  return reply.map(String);
}
