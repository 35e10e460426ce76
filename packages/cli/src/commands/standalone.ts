import { join } from "node:path";
import { parseRedisUrl, type RedisUrl, SetupError } from "@belfry/shared/platform";
import { lockDataDir } from "../servers/data-dir.ts";
import { freePort } from "../servers/ports.ts";
import { startRedis } from "../servers/redis.ts";
import { refuseOpenApi, runRole } from "../services/run-role.ts";
import type { Invocation } from "./command.ts";

export async function standalone({ settings, log, tools, signal }: Invocation): Promise<void> {
  if (settings.redis) return runRole("standalone", settings, log, signal);
  refuseOpenApi(settings);
  const unlock = await lockDataDir(settings.dataDir);
  const dir = join(settings.dataDir, "redis");
  const port = await freePort();
  const redis = await startRedis({ dir, port }, tools);
  log.info(`started Redis on 127.0.0.1:${port}, with its data in ${dir}`);

  // Without its Redis this process can do nothing, so it ends, and whatever supervises it can start both again.
  const redisGone = new AbortController();
  void redis.exited.then(() => redisGone.abort());
  try {
    const url = parseRedisUrl(`redis://127.0.0.1:${port}`) as RedisUrl;
    await runRole(
      "standalone",
      { ...settings, redis: { url, minReplicas: 0 } },
      log,
      AbortSignal.any([signal, redisGone.signal]),
    );
    if (!signal.aborted)
      throw new SetupError(
        `Redis stopped. Its log is ${join(dir, "redis.log")}. Stored tasks are safe; start Belfry again.`,
      );
  } finally {
    await redis.stop();
    unlock();
  }
}
