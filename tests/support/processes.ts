import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { launch } from "@belfry/cli/servers/child";
import { freePort } from "@belfry/cli/servers/ports";
import { apiClient } from "./client.ts";
import { newNamespace } from "./namespace.ts";
import { scratchDir } from "./servers.ts";
import { until } from "./until.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BELFRY = join(ROOT, "dist/belfry.js");

/** The environment without the developer's own Belfry settings. */
export const cleanEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("BELFRY_") || name === "BELFRY_CACHE_DIR"),
);

/** Starts a command that listens on BELFRY_LISTEN, and keeps its output. */
export async function startProcess(command: string, args: string[], env, cwd?: string) {
  const dir = scratchDir();
  const logFile = join(dir, "output.log");
  const listen = env.BELFRY_LISTEN ?? `127.0.0.1:${await freePort()}`;
  const child = launch({
    command,
    args,
    cwd,
    logFile,
    env: { ...cleanEnv, ...env, BELFRY_LISTEN: listen },
    stopWithinMs: 60_000,
  });
  let lastOutput;
  const output = () => lastOutput ?? readFileSync(logFile, "utf8");
  const exited = child.exited.then(() => {
    lastOutput = output();
    rmSync(dir, { recursive: true, force: true });
  });
  const api = apiClient(`http://${listen}`);
  const started = {
    ...child,
    exited,
    listen,
    api,
    output,
    probe: async (path) => (await api.send("GET", path)).status,
    async ready(withinMs?) {
      const isSettled = async () => !child.isRunning() || (await started.probe("/readyz")) === 200;
      if (!(await until(isSettled, withinMs).catch(() => false)) || !child.isRunning())
        throw new Error(`${args} is not ready:\n${output()}`);
      return started;
    },
  };
  return started;
}

/** A benchmark's workers warm up as users' do. A test's would only spend time on it. */
const SERVICE_DEFAULTS = process.env.VITEST ? { BELFRY_SKIP_WARM_UP: "true" } : {};

export async function startService(role: string, env, { program = BELFRY, nodeArgs = [] } = {}) {
  const args = ["--v8-pool-size=0", ...nodeArgs, program, role];
  return Object.assign(await startProcess(process.execPath, args, { ...SERVICE_DEFAULTS, ...env }), { role });
}

/** A whole Belfry of real processes, in a namespace of its own. */
export async function deploy(
  mode: "standalone" | "cluster",
  servers,
  settings = {},
  roles = ["api", "poller", "worker", "worker"],
  program = BELFRY,
) {
  const shared = mode === "cluster" ? servers : { BELFRY_REDIS_URL: servers.BELFRY_REDIS_URL };
  const env = { ...shared, BELFRY_NAMESPACE: newNamespace(), ...settings };
  const services = await Promise.all(
    (mode === "cluster" ? roles : ["standalone"]).map((role) => startService(role, env, { program })),
  );
  const stop = () => Promise.all(services.map((service) => service.stop("SIGKILL")));
  await Promise.all(services.map((service) => service.ready())).catch(async (error) => {
    await stop();
    throw error;
  });
  return {
    env,
    services,
    stop,
    api: services[0].api,
    output: () => services.map((service) => service.output()).join(""),
    async add(role, more = {}) {
      services.push(await startService(role, { ...env, ...more }));
      return services.at(-1).ready();
    },
  };
}
