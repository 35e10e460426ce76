import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { launch, launchServer } from "@belfry/cli/servers/child";
import { run } from "@belfry/cli/servers/programs";
import { startPostgres } from "@belfry/tests/postgres";
import { ROOT } from "@belfry/tests/processes";
import { scratchDir, startLoneRedis, tools } from "@belfry/tests/servers";
import { range } from "@belfry/tests/until";
import { redisConfig } from "./belfry.ts";
import { PAYLOAD, steady, warmUp } from "./loads.ts";
import { watchRedis } from "./usage.ts";

const PEERS = join(ROOT, "bench/peers");
const WORKERS = 2;

/** With no `synchronous_commit` it may lose the last moments in a crash, as `everysec` may. */
const postgresSettings = (appendfsync: string) => [
  "shared_buffers=1GB",
  "max_wal_size=4GB",
  `synchronous_commit=${appendfsync === "always" ? "on" : "off"}`,
];

/** As many as Belfry's cluster has. */
export async function startWorkers(
  name: string,
  storeUrl: string,
  counterUrl: string,
  program = [process.execPath, "--v8-pool-size=0", join(PEERS, "worker.ts"), name],
) {
  const dir = scratchDir();
  const [command, ...args] = [...program, storeUrl, counterUrl];
  const workers = await Promise.all(
    range(WORKERS).map((n) => launchServer(name, { command, args, logFile: join(dir, `${n}.log`) }, /^working/m)),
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
  const server = await (name.endsWith("mq")
    ? startLoneRedis(redisConfig(appendfsync))
    : startPostgres(postgresSettings(appendfsync)));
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
