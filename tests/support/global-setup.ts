import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { parseEnv } from "node:util";
import { programForTests } from "./programs.ts";
import { STORE, startLoneRedis, startServers } from "./servers.ts";

/** No test kills these, so none waits for their disk. */
const SHARED_REDIS = ["appendfsync everysec"];
const KEPT = new URL("../../.belfry-test/infra.env", import.meta.url);

/** Those of `scripts/test --servers`, if that is running. */
async function keptServers() {
  if (!existsSync(KEPT) || STORE !== "memory") return undefined;
  const env = parseEnv(readFileSync(KEPT, "utf8"));
  const { hostname, port } = new URL(env.BELFRY_REDIS_URL);
  const socket = connect(Number(port), hostname);
  return once(socket, "connect")
    .then(
      () => ({ env, stop: () => undefined }),
      () => undefined,
    )
    .finally(() => socket.destroy());
}

const START = {
  store: () => startLoneRedis(STORE === "memory" ? SHARED_REDIS : undefined),
  disk: () => startLoneRedis([], "disk"),
  all: async () => (await keptServers()) ?? startServers(),
};

/** Starts the servers that a project names, once for all projects. Only those with a test to run get here. */
export default async function setup(project) {
  // Here, so that two tests do not install it at once.
  if (project.name === "slow:dashboard") await programForTests("chromium");
  const { needs } = project.config.provide;
  // Each project loads this file anew.
  globalThis.testServers ??= {};
  const isFirst = !globalThis.testServers[needs];
  globalThis.testServers[needs] ??= await START[needs]();
  const { env, stop } = globalThis.testServers[needs];
  project.provide("servers", env);
  return isFirst ? stop : undefined;
}
