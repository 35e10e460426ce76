import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { launch, launchServer } from "@belfry/cli/servers/child";
import { freePort } from "@belfry/cli/servers/ports";
import { provideProgram, run } from "@belfry/cli/servers/programs";
import { ROOT } from "@belfry/tests/processes";
import { scratchDir, startLoneRedis, tools } from "@belfry/tests/servers";
import { range } from "@belfry/tests/until";
import { redisConfig } from "./belfry.ts";
import { PAYLOAD, steady, warmUp } from "./loads.ts";
import { watchRedis } from "./usage.ts";

const PEERS = join(ROOT, "bench/peers");
const WORKERS = 2;

async function startPostgres(appendfsync: string) {
  const version = { args: ["--version"], pattern: /\) (\d+)/, least: 18 };
  // PostgreSQL refuses to run as root, and another user cannot read root's cache.
  const isRoot = process.getuid() === 0;
  const toolbox = isRoot ? { ...tools, cacheDir: join(tmpdir(), "belfry-bench") } : tools;
  const postgres = await provideProgram("postgres", { title: "PostgreSQL 18", version, conda: "postgresql" }, toolbox);
  const asUser = isRoot ? ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] : ["env"];
  const [dir, port] = [scratchDir(), await freePort()];
  chmodSync(dir, 0o777);
  const [command, ...prefix] = asUser;
  const initdb = [join(dirname(postgres), "initdb"), "-D", "data", "-U", "bench", "--no-sync"];
  await run({ ...tools, cwd: dir }, command, [...prefix, ...initdb]);
  const settings = [
    `port=${port}`,
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    "shared_buffers=1GB",
    "max_wal_size=4GB",
    // Off, it may lose the last moments in a crash, as `everysec` may.
    `synchronous_commit=${appendfsync === "always" ? "on" : "off"}`,
  ];
  const args = [...prefix, postgres, "-D", "data", ...settings.flatMap((setting) => ["-c", setting])];
  const server = await launchServer(
    "PostgreSQL",
    { command, args, cwd: dir, logFile: join(dir, "log") },
    /ready to accept/,
  );
  return {
    url: `postgres://bench@127.0.0.1:${port}/postgres`,
    stop: () => server.stop("SIGQUIT").then(() => rmSync(dir, { recursive: true })),
  };
}

/** As many as Belfry's cluster has. */
export async function startWorkers(name: string, storeUrl: string, counterUrl: string) {
  const dir = scratchDir();
  const args = ["--v8-pool-size=0", join(PEERS, "worker.ts"), name, storeUrl, counterUrl];
  const workers = await Promise.all(
    range(WORKERS).map((n) =>
      launchServer(name, { command: process.execPath, args, logFile: join(dir, `${n}.log`) }, /^working/m),
    ),
  );
  return {
    pids: workers.map(({ pid }) => pid),
    async stop() {
      await Promise.all(workers.map((worker) => worker.stop("SIGKILL")));
      rmSync(dir, { recursive: true });
    },
  };
}

/** A peer and its workers, on a new server. */
export async function startPeer(
  name: "bullmq" | "groupmq" | "graphile-worker" | "pg-boss",
  appendfsync: string,
  url: string,
) {
  if (!existsSync(join(PEERS, "node_modules", name)))
    await run({ ...tools, cwd: PEERS }, "npm", ["install", "--ignore-scripts", "--no-package-lock"]);
  const server = await (name.endsWith("mq") ? startLoneRedis(redisConfig(appendfsync)) : startPostgres(appendfsync));
  const storeUrl = server.url ?? server.env.BELFRY_REDIS_URL;
  const producer = await (await import(`../peers/${name}.ts`)).producer(storeUrl, PAYLOAD);
  const redis = name === "bullmq" ? await watchRedis(storeUrl) : undefined;
  const workers = await startWorkers(name, storeUrl, url);
  return {
    ...producer,
    redis,
    pids: server.servers && { Redis: [server.servers.Redis.pid], worker: workers.pids },
    async stop() {
      redis?.client.disconnect();
      await Promise.all([producer.close(), workers.stop()]);
      await server.stop();
    },
  };
}

/** How many of the same POSTs one process sends in a second, with no scheduler. */
export async function postsAlone(counter, count: number) {
  const tally = counter.expect(count);
  const startAtMs = Date.now() + 1000;
  const args = [join(PEERS, "no-scheduler.ts"), counter.url, JSON.stringify(PAYLOAD), tally.from, count, startAtMs];
  await Promise.all([launch({ command: process.execPath, args: args.map(String) }).exited, tally.allArrived()]);
  return (1000 * count) / (tally.lastAtMs - startAtMs);
}

/** The lateness of the same POSTs from a bare timer. */
export async function timerAlone(counter) {
  const args = [join(PEERS, "bare-timer.ts"), counter.url, JSON.stringify(PAYLOAD)];
  const child = spawn(process.execPath, args, { stdio: ["pipe", "inherit", "inherit"] });
  const add = (tasks) => child.stdin.write(`${JSON.stringify(tasks)}\n`);
  await warmUp(add, counter);
  const lateness = await steady(add, counter);
  child.stdin.end();
  await once(child, "exit");
  return lateness;
}
