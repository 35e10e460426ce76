// Servers as users have them: Valkey, a user with few rights, and managed services' ways.
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createServer } from "node:tls";
import { launchServer } from "@belfry/cli/servers/child";
import { freePort } from "@belfry/cli/servers/ports";
import { selfSigned } from "@belfry/tests/certificates";
import { command } from "@belfry/tests/command";
import { deploy, ROOT, startService } from "@belfry/tests/processes";
import { programForTests } from "@belfry/tests/programs";
import { scratchDir, startNativeServers } from "@belfry/tests/servers";
import { until } from "@belfry/tests/until";
import { Redis } from "ioredis";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { assertClean, check } from "../faults/checker.ts";
import { underOpenAttempts } from "../faults/open/open-attempts.ts";
import { SEED } from "../faults/random.ts";
import { underSchedules } from "../faults/schedules.ts";
import { startWorkload } from "../faults/workload.ts";

const dir = scratchDir();
const ACL = /^ACL SETUSER .*$/m.exec(readFileSync(join(ROOT, "docs/guides/deployment.md"), "utf8"))[0].split(" ");
let servers;
beforeAll(async () => {
  servers = await startNativeServers();
});
afterAll(async () => {
  await servers.stop();
  rmSync(dir, { recursive: true });
});

async function startValkey(...config) {
  const port = String(await freePort());
  const args = [
    "--port",
    port,
    "--bind",
    "127.0.0.1",
    "--dir",
    dir,
    "--save",
    "",
    "--dbfilename",
    `${port}.rdb`,
    ...config,
  ];
  const options = { command: await programForTests("valkey-server"), args, logFile: join(dir, `${port}.log`) };
  const server = await launchServer("Valkey", options, /Ready to accept/);
  onTestFinished(() => server.stop("SIGKILL"));
  return { port, BELFRY_REDIS_URL: `redis://127.0.0.1:${port}` };
}

/** Gives the Redis a user with the documented rights, and then `changes`. */
async function userWith(...changes) {
  const redis = new Redis(servers.env.BELFRY_REDIS_URL);
  onTestFinished(() => redis.disconnect());
  await redis.call(...ACL.slice(0, 3), "reset", ...ACL.slice(3), ...changes);
  const BELFRY_REDIS_URL = servers.env.BELFRY_REDIS_URL.replace("//", "//belfry:password@");
  return { redis, env: { BELFRY_REDIS_URL, BELFRY_NAMESPACE: "belfry" } };
}

/** The fault tests' load, with schedules, open attempts, and the pause of everything. */
async function expectPipeline(env) {
  const belfry = await deploy("cluster", { ...servers.env, ...env }, env, ["api", "poller", "worker"]);
  onTestFinished(belfry.stop);
  const [rig, load] = [{ apis: [belfry.api] }, await startWorkload([belfry.api])];
  onTestFinished(load.close);
  await underSchedules(rig, () =>
    underOpenAttempts(rig, async () => {
      await load.flows();
      for (const verb of ["pause", "resume"]) expect((await belfry.api.send("POST", `/v1/${verb}`)).status).toBe(200);
    }),
  );
  assertClean(check(await load.finish()), SEED);
  for (const path of ["/v1/audit", "/v1/overview", "/v1/cluster", "/metrics", `/v1/queues/${load.queue}/groups`])
    expect((await belfry.api.send("GET", path)).status).toBe(200);
  expect((await belfry.api.queue(load.queue).send("DELETE", "?force=true")).status).toBe(200);
  expect(belfry.output()).not.toMatch(/"level":"(error|fatal)"|NOPERM/);
}

async function refusal(env) {
  const service = await startService("standalone", env);
  await service.exited;
  return service.output();
}

test("the pipeline runs on Valkey, and etcd's traffic ignores https_proxy", async () => {
  const { BELFRY_REDIS_URL } = await startValkey("--appendonly", "yes");
  await expectPipeline({ BELFRY_REDIS_URL });
  const env = {
    ...servers.env,
    BELFRY_REDIS_URL,
    https_proxy: "http://127.0.0.1:1",
    grpc_proxy: "http://127.0.0.1:1",
    no_proxy: "",
    no_grpc_proxy: "",
  };
  const { api, stop } = await deploy("cluster", env, {}, ["api", "poller"]);
  onTestFinished(stop);
  await until(async () => (await api.send("GET", "/v1/cluster")).body.partitions.every(({ owner }) => owner));
});

test("a node of a Valkey cluster is recognised, and one that does not know its own address is told so", async () => {
  const { BELFRY_REDIS_URL } = await startValkey(
    "--cluster-enabled",
    "yes",
    "--cluster-port",
    String(await freePort()),
  );
  const redis = new Redis(BELFRY_REDIS_URL);
  onTestFinished(() => redis.disconnect());
  await redis.cluster("ADDSLOTSRANGE", 0, 16_383);
  expect(await refusal({ BELFRY_REDIS_URL })).toContain("redis+cluster://");
  const api = await startService("api", { BELFRY_REDIS_URL: BELFRY_REDIS_URL.replace("://", "+cluster://") });
  onTestFinished(() => api.stop("SIGKILL"));
  await until(() => api.output().includes("cluster-announce-ip"));
});

test("the pipeline runs as a Redis user with only the documented rights, and is denied nothing", async () => {
  const { redis, env } = await userWith();
  await expectPipeline(env);
  expect(await redis.acl("LOG")).toEqual([]);
});

test.each([
  ["resetchannels", /may not run PUBLISH, SUBSCRIBE/],
  ["-zadd", /may not run ZADD/],
  ["-@scripting", /NOPERM/],
  ["resetkeys", /NOPERM/],
])("a user with %s is refused at the start", async (change, why) => {
  expect(await refusal((await userWith(change)).env)).toMatch(new RegExp(`lacks rights.*${why.source}.*deployment.md`));
});

test("with no append-only file, doctor passes where replicas confirm writes, and a server with no WAIT is refused", async () => {
  const { port, BELFRY_REDIS_URL } = await startValkey("--repl-diskless-sync-delay", "0");
  await startValkey("--replicaof", "127.0.0.1", port);
  const belfry = await deploy("standalone", { BELFRY_REDIS_URL }, { BELFRY_REDIS_MIN_REPLICAS: "1" });
  onTestFinished(belfry.stop);
  const doctor = (more) => command(["doctor"], { ...belfry.env, BELFRY_URL: belfry.api.url, ...more });
  await until(async () => (await doctor()).exit === 0);
  expect((await doctor()).stdout).toMatch(/warning +Redis persistence: no append-only file/);
  expect((await doctor({ BELFRY_REDIS_MIN_REPLICAS: "0" })).stdout).toMatch(/problem +Redis persistence/);

  const serverless = await startValkey("--rename-command", "WAIT", "");
  expect(await refusal({ BELFRY_REDIS_URL: serverless.BELFRY_REDIS_URL, BELFRY_REDIS_MIN_REPLICAS: "1" })).toContain(
    "needs WAIT",
  );
});

test.each(["rediss", "rediss+cluster"])("%s:// sends the server's name in the handshake", async (scheme) => {
  const [{ ca, pem }, names] = [await selfSigned(dir, "redis"), []];
  const server = createServer(pem, (socket) => names.push(socket.servername) && socket.destroy());
  await once(server.listen(0, "localhost"), "listening");
  onTestFinished(() => void server.close());
  const api = await startService("api", {
    BELFRY_REDIS_URL: `${scheme}://localhost:${server.address().port}`,
    BELFRY_REDIS_TLS_CA: ca,
  });
  onTestFinished(() => api.stop("SIGKILL"));
  await until(() => names.length > 2);
  expect(new Set(names)).toEqual(new Set(["localhost"]));
});

test("where Kafka refuses a topic, the log has its reason", async () => {
  const poller = await startService("poller", {
    ...servers.env,
    BELFRY_NAMESPACE: "refused",
    BELFRY_KAFKA_REPLICATION_FACTOR: "3",
  });
  onTestFinished(() => poller.stop("SIGKILL"));
  await until(() => /replication.factor/i.test(poller.output()));
});
