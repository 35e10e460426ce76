import { newNamespace } from "@belfry/tests/namespace";
import { Redis } from "ioredis";
import { inject, onTestFinished } from "vitest";
import { loadReleased } from "../released/recorded.ts";

/** Every key of a namespace, with its bytes. */
export async function contentsOf(redis, namespace: string) {
  const names = (await redis.keys(`${namespace}:*`)).sort();
  const dumps = await Promise.all(names.map((name) => redis.dumpBuffer(name)));
  return Object.fromEntries(names.map((name, n) => [name.slice(namespace.length + 1), dumps[n]?.toString("hex")]));
}

/** The store that a release left, until the test ends. */
export async function olderStore(BELFRY_REDIS_URL = inject("servers").BELFRY_REDIS_URL, release = "0.1.0") {
  const namespace = newNamespace();
  const redis = new Redis(BELFRY_REDIS_URL);
  onTestFinished(() => redis.disconnect());
  await loadReleased(release, redis, namespace);
  const meta = (name) => `${namespace}:{meta}:${name}`;
  const member = { id: "worker-old", role: "worker", host: "old-host", pid: 7, clockOffsetMs: 0, partitions: [] };
  const report = () => redis.hset(meta("members"), member.id, JSON.stringify({ ...member, seenAtMs: Date.now() }));
  return {
    redis,
    namespace,
    meta,
    report,
    env: { BELFRY_REDIS_URL, BELFRY_NAMESPACE: namespace, BELFRY_ADMIN_KEY: "admin" },
    format: async () => JSON.parse(await redis.get(meta("format"))).version,
    /** All but the reports. */
    contents: async () => ({ ...(await contentsOf(redis, namespace)), "{meta}:members": undefined }),
    /** Reports as a worker of 0.1.0 does, until the test ends. */
    async keepReporting() {
      const timer = setInterval(report, 200);
      onTestFinished(() => clearInterval(timer));
      await report();
    },
  };
}
