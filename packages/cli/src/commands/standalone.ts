import { join } from "node:path";
import { parseRedisUrl, type RedisUrl } from "@belfry/shared/platform";
import { lockDataDir } from "../servers/data-dir.ts";
import { freePort } from "../servers/ports.ts";
import { configOf, explainStop, refuseFullDisk, STORE_SERVERS } from "../servers/store-server.ts";
import { refuseOpenApi, runRole } from "../services/run-role.ts";
import type { Invocation } from "./command.ts";

export async function standalone({ settings, log, tools, signal }: Invocation): Promise<void> {
  if (settings.redis) return runRole("standalone", settings, log, signal);
  refuseOpenApi(settings);
  const unlock = await lockDataDir(settings.dataDir, settings.store);
  const { title, name, start } = STORE_SERVERS[settings.store];
  const dir = join(settings.dataDir, name);
  const port = await freePort();
  const server = await start({ dir, port, config: configOf(settings) }, tools).catch((error) => {
    refuseFullDisk(settings.dataDir);
    throw error;
  });
  log.info(`started ${title} on 127.0.0.1:${port}, with its data in ${dir}`);

  // Without its store this process can do nothing, so it ends, and whatever supervises it can start both again.
  const serverGone = new AbortController();
  void server.exited.then(() => serverGone.abort());
  try {
    const url = parseRedisUrl(`redis://127.0.0.1:${port}`) as RedisUrl;
    await runRole(
      "standalone",
      { ...settings, redis: { url, minReplicas: 0 } },
      log,
      AbortSignal.any([signal, serverGone.signal]),
    );
    if (!signal.aborted) explainStop(title, server, settings.dataDir, join(dir, `${name}.log`));
  } finally {
    await server.stop();
    unlock();
  }
}
