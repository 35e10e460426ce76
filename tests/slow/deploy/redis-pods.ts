import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { launch } from "@belfry/cli/servers/child";
import { freePort } from "@belfry/cli/servers/ports";
import { provide } from "@belfry/cli/servers/programs";
import { tools } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { relocate, run } from "./image.ts";

/** Runs the containers of the Redis StatefulSet as processes, each pod on a loopback address of its own. */
export async function startRedisPods(dir: string, cluster) {
  const { containers, volumes } = (await cluster.get("statefulset", "belfry-redis")).spec.template.spec;
  const scripts = join(dir, "scripts");
  mkdirSync(scripts, { recursive: true });
  for (const [name, text] of Object.entries((await cluster.get("configmap", volumes[0].configMap.name)).data))
    writeFileSync(join(scripts, name), text);
  const PATH = `${dirname(await provide("redis-server", tools))}${delimiter}${process.env.PATH}`;
  const ports = { REDIS_PORT: String(await freePort()), SENTINEL_PORT: String(await freePort()) };
  const hosts = {};
  for (const n of range(3)) {
    const { metadata, spec } = await cluster.get("service", `belfry-redis-${n}-stable`);
    assert.deepEqual(Object.values(spec.selector), [`belfry-redis-${n}`]);
    hosts[metadata.name] = hosts[`belfry-redis-${n}.belfry-redis`] = `127.0.0.${n + 2}`;
  }

  async function pod(n) {
    const [DATA, BIND] = [join(dir, `redis-${n}`), `127.0.0.${n + 2}`];
    const native = [];
    for (const container of containers) {
      const env = { ...(await cluster.environmentOf(container, `belfry-redis-${n}`)), ...ports, PATH, DATA, BIND };
      native.push({ ...relocate(container, { "/scripts": scripts }), env: relocate(env, hosts) });
    }
    const [{ env, readinessProbe, lifecycle }] = native;
    let children = [];
    return {
      start() {
        mkdirSync(DATA, { recursive: true });
        children = native.map(({ name, command: [command, ...args], env }) =>
          launch({ command, args, env, logFile: join(dir, `${name}-${n}.log`) }),
        );
      },
      kill: () => Promise.all(children.map((child) => child.stop("SIGKILL"))),
      loseVolume: () => rmSync(DATA, { recursive: true }),
      probe: () => run(readinessProbe.exec.command[0], readinessProbe.exec.command.slice(1), { env }),
      preStop: () => run(lifecycle.preStop.exec.command[0], lifecycle.preStop.exec.command.slice(1), { env }),
      cli: async (port, ...args) => (await run("redis-cli", ["-h", BIND, "-p", ports[port], ...args], { env })).stdout,
    };
  }
  const pods = await Promise.all(range(3).map(pod));
  for (const { start } of pods) start();

  return {
    pods,
    addresses: { ...hosts, ":26379": `:${ports.SENTINEL_PORT}` },
    /** Waits until every pod is ready and every sentinel knows all of the others, and answers the primary. */
    whole: () =>
      until(async () => {
        for (const { probe, cli } of pods) {
          await probe();
          const known = await cli("SENTINEL_PORT", "sentinel", "master", "belfry");
          assert.match(await cli("SENTINEL_PORT", "sentinel", "config", "get", "resolve-hostnames"), /\bno\b/);
          if (!/flags\nmaster\n.*num-slaves\n2\nnum-other-sentinels\n[23]/s.test(known)) throw new Error(known);
        }
        const roles = await Promise.all(pods.map(({ cli }) => cli("REDIS_PORT", "info", "replication")));
        return pods[roles.findIndex((role) => role.match(/state=online/g)?.length === 2)];
      }, 120_000),
  };
}
