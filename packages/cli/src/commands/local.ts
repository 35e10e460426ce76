import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { aborted, formatAddress, SetupError, sleep } from "@belfry/shared/platform";
import { type Child, launch } from "../servers/child.ts";
import { lockDataDir } from "../servers/data-dir.ts";
import { type Infra, startInfra } from "../servers/infra.ts";
import { freePort, tryListen } from "../servers/ports.ts";
import { configOf, refuseFullDisk, STORE_SERVERS } from "../servers/store-server.ts";
import { explainListenError } from "../services/listen-error.ts";
import { refuseOpenApi, refuseTestClock } from "../services/run-role.ts";
import { DEFAULT_LISTEN } from "../settings/settings.ts";
import type { Invocation } from "./command.ts";

/** Nothing is restarted, so that one can kill a process and watch the others take over. */
function reportExit(name: string, child: Child, { log, signal }: Invocation): void {
  void child.exited.then(() => {
    if (!signal.aborted) log.warn(`${name} (pid ${child.pid}) has stopped, and the rest go on`);
  });
}

async function withInfra(invocation: Invocation, use: (infra: Infra, envFile: string) => Promise<void>): Promise<void> {
  const { dataDir, store } = invocation.settings;
  const unlock = await lockDataDir(dataDir, store);
  const envFile = join(dataDir, "infra.env");
  rmSync(envFile, { force: true });
  const infra = await startInfra(dataDir, invocation.tools, store, configOf(invocation.settings)).catch((error) => {
    refuseFullDisk(dataDir);
    throw error;
  });
  try {
    for (const [name, server] of Object.entries(infra.servers)) reportExit(name, server, invocation);
    // Renamed into place, because scripts wait for the file and then read it.
    writeFileSync(
      `${envFile}.partial`,
      Object.entries(infra.env)
        .map(([name, value]) => `${name}=${value}\n`)
        .join(""),
    );
    renameSync(`${envFile}.partial`, envFile);
    await use(infra, envFile);
  } finally {
    rmSync(envFile, { force: true });
    await infra.stop();
    unlock();
  }
}

export function infra(invocation: Invocation): Promise<void> {
  return withInfra(invocation, async ({ env }, envFile) => {
    const { title } = STORE_SERVERS[invocation.settings.store];
    invocation.log.info(env, `${title}, etcd and Kafka are running, and their settings are in ${envFile}`);
    await aborted(invocation.signal);
  });
}

export async function cluster(invocation: Invocation): Promise<void> {
  const { settings, tools, program, signal } = invocation;
  const { listen = DEFAULT_LISTEN } = settings;
  refuseOpenApi(settings);
  refuseTestClock(settings);
  await tryListen(listen).catch((error) => explainListenError(error, listen));

  await withInfra(invocation, async ({ env }) => {
    const children: Child[] = [];
    function start(role: string, address: string): Child {
      const childEnv = { ...tools.env, ...env, BELFRY_LISTEN: address };
      const child = launch({
        command: process.execPath,
        args: [...process.execArgv, program, role],
        env: childEnv,
        stopWithinMs: settings.drainMs + 10_000,
      });
      reportExit(`the ${role}`, child, invocation);
      children.push(child);
      return child;
    }
    async function startReady(role: string): Promise<void> {
      const address = `127.0.0.1:${await freePort()}`;
      const child = start(role, address);
      for (let tries = 0; !signal.aborted; tries++) {
        if (
          await fetch(`http://${address}/readyz`, { signal: AbortSignal.timeout(5000) }).then(
            ({ ok }) => ok,
            () => false,
          )
        )
          return;
        if (!child.isRunning() || tries === 1200)
          throw new SetupError(`A ${role} did not become ready. The lines above say why.`);
        await sleep(100, signal);
      }
    }

    try {
      await Promise.all(["poller", "poller", "worker", "worker"].map(startReady));
      // Last, so that once it is ready, everything is.
      if (!signal.aborted) start("api", formatAddress(listen));
      await aborted(signal);
    } finally {
      await Promise.all(children.map((child) => child.stop()));
    }
  });
}
