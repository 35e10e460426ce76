import { rmSync } from "node:fs";
import { freePort } from "@belfry/cli/servers/ports";
import { startRedis } from "@belfry/cli/servers/redis";
import { Redis } from "ioredis";
import { expect, inject, onTestFinished } from "vitest";
import { deploy } from "./processes.ts";
import { startReceiver } from "./receiver.ts";
import { scratchDir, tools } from "./servers.ts";
import { until } from "./until.ts";

/** For a test that needs settings of its own. */
export async function ownBelfry(settings, mode = "standalone", roles?: string[]) {
  const belfry = await deploy(mode, inject("servers"), settings, roles);
  onTestFinished(async () => {
    await belfry.stop();
    expect(belfry.output()).not.toMatch(/"level":"error"|Warning:/);
  });
  return belfry;
}

/** The URL of a Redis with these lines in its configuration, until the test ends. */
export async function ownRedis(config: string[], port?: number) {
  const options = { dir: scratchDir(), port: port ?? (await freePort()), config };
  const redis = await startRedis(options, tools);
  onTestFinished(() => redis.stop("SIGKILL").then(() => rmSync(options.dir, { recursive: true })));
  return `redis://127.0.0.1:${options.port}`;
}

/** A Belfry on a Redis of its own, which the test may empty or fill. */
export async function onOwnRedis(mode, settings = {}) {
  const [BELFRY_REDIS_URL, receiver] = [await ownRedis(["appendfsync everysec"]), await startReceiver()];
  const belfry = await ownBelfry({ ...settings, BELFRY_REDIS_URL }, mode, ["api", "poller", "worker"]);
  const redis = new Redis(BELFRY_REDIS_URL);
  onTestFinished(() => {
    redis.disconnect();
    receiver.close();
    expect(belfry.output()).not.toContain('"level":"fatal"');
  });
  /** Until every process has left its note in the store as it is now. */
  async function seen() {
    const [key, sinceMs] = [`${belfry.env.BELFRY_NAMESPACE}:{meta}:pulses`, Date.now()];
    await until(async () => (await redis.zcount(key, sinceMs + 1, "+inf")) === belfry.services.length);
  }
  return { ...belfry, redis, seen, target: receiver.target(), otherTarget: receiver.target() };
}
