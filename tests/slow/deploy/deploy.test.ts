// No container or pod runs here: tests/testbed has those. The files are checked by their own tools, and what they say is run as processes.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { totalmem } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { launchServer } from "@belfry/cli/servers/child";
import { freePort } from "@belfry/cli/servers/ports";
import { provide } from "@belfry/cli/servers/programs";
import { blocks, settingsIn } from "@belfry/tests/manual";
import { cleanEnv, ROOT, startProcess } from "@belfry/tests/processes";
import { programForTests } from "@belfry/tests/programs";
import { startReceiver } from "@belfry/tests/receiver";
import { scratchDir, startNativeServers, tools } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { buildImage, relocate, run } from "./image.ts";
import { startApiServer } from "./kubernetes.ts";
import { startRedisPods } from "./redis-pods.ts";

const dir = scratchDir();
let image;
let servers;
let cluster;

beforeAll(async () => {
  image = await buildImage(dir);
  servers = await startNativeServers();
  mkdirSync(join(dir, "kubernetes"));
  cluster = await startApiServer(join(dir, "kubernetes"), servers.env.BELFRY_ETCD_ENDPOINTS);
  await run(join(ROOT, "scripts/k8s-secrets"), [], { env: cluster.env });
});
afterAll(async () => {
  await cluster?.stop();
  await servers?.stop();
  rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
});

async function startContainer(args, env, port) {
  const [command, ...before] = image.entrypoint;
  const all = { ...image.env, ...env };
  // An api's address stays beyond loopback in the real thing, which is why it needs a key or the setting that waives one.
  expect(all.BELFRY_LISTEN).toBe("0.0.0.0:8080");
  if (args[0] === "api") expect(all.BELFRY_ADMIN_KEY ?? all.BELFRY_INSECURE_NO_AUTH).toBeDefined();
  const started = await startProcess(
    command,
    [...before, ...args],
    { ...all, BELFRY_LISTEN: `127.0.0.1:${port}` },
    image.cwd,
  );
  onTestFinished(async () => {
    await started.stop("SIGKILL");
    expect(started.output()).not.toMatch(/is not a setting|"level":"(error|fatal)"/);
  });
  return started;
}

test("the image has no development packages, and does not run as root", async () => {
  const unreadable = await run("find", [".", "-mindepth", "1", "!", "-type", "l", "!", "-perm", "-o=r"], {
    cwd: image.cwd,
  });
  expect(unreadable.stdout).toBe("");
  expect(readdirSync(image.cwd).sort()).toEqual(["bin", "dist", "node_modules", "package.json"]);
  expect(["fastify", "vitest", "typescript"].map((name) => existsSync(join(image.cwd, "node_modules", name)))).toEqual([
    true,
    false,
    false,
  ]);
  expect(image.user).toMatch(/^[1-9]\d*:/);
});

test("the image has the command on its path, for kubectl exec", async () => {
  const { stdout } = await run("belfry", ["upgrade", "--help"], { env: image.env });
  expect(stdout).toContain("Usage: belfry upgrade");
});

test("the compose file's services pass their health checks, and deliver the README's task to its receiver", async () => {
  const { stdout } = await run(await programForTests("docker-compose"), ["config", "--format", "json"], { cwd: ROOT });
  const { services } = JSON.parse(stdout);
  for (const [name, service] of Object.entries(services)) {
    expect(service.healthcheck, name).toBeDefined();
    expect((service.ports ?? []).filter(({ host_ip }) => host_ip !== "127.0.0.1")).toEqual([]);
    if (!service.build)
      expect([service.image, service.volumes.length]).toEqual([expect.stringMatching(/:v?\d+\.\d+\.\d+$/), 1]);
  }
  // Either of these would make --scale fail.
  expect([services.worker.container_name, services.worker.ports]).toEqual([undefined, undefined]);

  const [apiPort, receiverPort] = [await freePort(), await freePort()];
  const addresses = {
    "redis://redis:6379": servers.env.BELFRY_REDIS_URL,
    "kafka:9092": servers.env.BELFRY_KAFKA_BROKERS,
    "http://etcd:2379": servers.env.BELFRY_ETCD_ENDPOINTS,
    "api:8080": `127.0.0.1:${apiPort}`,
    "localhost:8080": `localhost:${apiPort}`,
    "receiver:9000": `127.0.0.1:${receiverPort}`,
    "0.0.0.0": "127.0.0.1",
    "9000": String(receiverPort),
  };
  const started = {};
  for (const [name, service] of Object.entries(services).filter(([, { build }]) => build)) {
    const port = name === "api" ? apiPort : await freePort();
    const { command, environment, healthcheck } = relocate(service, {
      ...addresses,
      "127.0.0.1:8080": `127.0.0.1:${port}`,
    });
    const check = () => run(healthcheck.test[1], healthcheck.test.slice(2), { env: image.env });
    await expect(check()).rejects.toThrow();
    started[name] = await startContainer(command, environment, port);
    await until(check);
  }
  expect((await started.api.api.send("GET", "/v1/queues", undefined, { host: "api:8080" })).status).toBe(200);

  const [curl] = /^curl .*receiver:9000.*$/m.exec(readFileSync(join(ROOT, "README.md"), "utf8"));
  await run("sh", ["-c", relocate(curl, addresses)]);
  await until(() => started.receiver.output().includes("signature verified"));
});

test("the compose file's Redis has a bound on its memory, which a setting changes", async () => {
  async function boundWith(more) {
    const options = { cwd: ROOT, env: { ...cleanEnv, ...more } };
    const { stdout } = await run(await programForTests("docker-compose"), ["config", "--format", "json"], options);
    const [home, port] = [scratchDir(), await freePort()];
    const { command, environment } = JSON.parse(stdout.replaceAll("$$", "$")).services.redis;
    const [program, ...args] = relocate(command, { "redis-server": `redis-server --bind 127.0.0.1 --port ${port}` });
    const env = { ...environment, PATH: `${dirname(await provide("redis-server", tools))}${delimiter}/usr/bin:/bin` };
    const server = await launchServer(
      "Redis",
      { command: program, args, env, cwd: home, logFile: join(home, "log") },
      /Ready to/,
    );
    const { stdout: reply } = await run("redis-cli", ["-p", port, "config", "get", "maxmemory"], { env });
    await server.stop().then(() => rmSync(home, { recursive: true }));
    return Number(reply.split("\n")[1]);
  }
  const share = (await boundWith({})) / totalmem();
  expect([share > 0, share <= 1 / 3, await boundWith({ BELFRY_REDIS_MEMORY: "64mb" })]).toEqual([true, true, 2 ** 26]);
});

/** Runs a container's command with the real Kvrocks, and its paths and port moved here. */
async function startKvrocksContainer(command, env, config: string) {
  const [home, port] = [scratchDir(), String(await freePort())];
  writeFileSync(join(home, "given.conf"), config);
  const [program, ...args] = relocate(command, {
    "/config/kvrocks.conf": join(home, "given.conf"),
    "/var/lib/kvrocks": home,
    "/data": home,
    "0.0.0.0": "127.0.0.1",
    "6379": port,
  });
  const PATH = `${dirname(await provide("kvrocks", tools))}${delimiter}${process.env.PATH}`;
  const options = { command: program, args, env: { ...env, PATH }, logFile: join(home, "log") };
  const server = await launchServer("Kvrocks", options, /Ready to accept/);
  onTestFinished(() => server.stop("SIGKILL").then(() => rmSync(home, { recursive: true })));
  return port;
}

async function expectApiOnDisk(env) {
  const { BELFRY_REDIS_URL, BELFRY_ADMIN_KEY = "k".repeat(32) } = env;
  const started = await (
    await startContainer(["api"], { BELFRY_REDIS_URL, BELFRY_ADMIN_KEY }, await freePort())
  ).ready();
  const api = started.api.as(BELFRY_ADMIN_KEY);
  expect((await api.queue("q").create({ delay: "1d", target: { url: "http://127.0.0.1:1/" } })).status).toBe(201);
  expect((await api.send("GET", "/v1/cluster")).body.redis).toMatchObject([{ medium: "disk" }]);
  expect(started.output()).not.toContain("in Kvrocks");
}

test("the compose file's disk profile puts the services on its Kvrocks, which says so if they are not", async () => {
  async function servicesWith(more) {
    const args = ["--profile", "disk", "config", "--format", "json"];
    const { stdout } = await run(await programForTests("docker-compose"), args, {
      cwd: ROOT,
      env: { ...cleanEnv, ...more },
    });
    const { services, configs } = JSON.parse(stdout.replaceAll("$$", "$"));
    const { entrypoint, environment } = services.kvrocks;
    return {
      ...services,
      start: () => startKvrocksContainer(entrypoint, environment, readFileSync(configs.kvrocks.file, "utf8")),
    };
  }
  await expect((await servicesWith({})).start()).rejects.toThrow("Set BELFRY_STORE=disk");
  const { api, kvrocks, start } = await servicesWith({ BELFRY_STORE: "disk" });
  expect(api.environment.BELFRY_FORMER_REDIS_URL).toBe("redis://redis:6379");
  await expectApiOnDisk(
    relocate(api.environment, { [`${kvrocks.networks.default.aliases[0]}:6379`]: `127.0.0.1:${await start()}` }),
  );
});

const helm = async (...args) =>
  (await run(await programForTests("helm"), args, { env: cluster.env, cwd: ROOT })).stdout;
const rendered = async (values) => [
  "-f",
  cluster.file("chart.yaml", await helm("template", "k8s/chart", "--set", `makeSecrets=false,${values}`)),
];
const OWN_SERVERS = "redis.bundled=false,kafka.bundled=false,etcd.bundled=false,settings.BELFRY_PARTITIONS=8";

// The chart's pods include that of its hook.
test.each([
  ["k8s/base", 3, () => ["-k", "k8s/base"]],
  ...["with-servers", "on-disk", "scale-on-overdue"].map((name) => [`k8s/${name}`, 6, () => ["-k", `k8s/${name}`]]),
  ["the chart", 7, () => rendered("image.tag=any")],
  ["the chart with servers of one's own", 4, () => rendered(OWN_SERVERS)],
  ["the chart with a restore", 8, () => rendered("backup.claim=backups,backup.restore=belfry.rdb")],
  ["the chart with a relay", 8, () => rendered("relay.secret=shop-database")],
  ["the chart as standalone", 3, () => rendered("standalone=true")],
])("%s passes strict validation, and its %i pods the restricted profile", async (_, count, source) => {
  const apply = (...args) =>
    cluster.kubectl("apply", ...args, "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-o", "json");
  const { items } = JSON.parse(await apply(...(await source())));
  const pods = items
    .filter(({ spec }) => spec?.template)
    .map(({ metadata, spec }) => {
      const claims = (spec.volumeClaimTemplates ?? []).map(({ metadata: { name } }) => ({
        name,
        persistentVolumeClaim: { claimName: name },
      }));
      const volumes = [...(spec.template.spec.volumes ?? []), ...claims];
      return {
        apiVersion: "v1",
        kind: "Pod",
        metadata: { name: metadata.name },
        spec: { ...spec.template.spec, volumes },
      };
    });
  expect(pods).toHaveLength(count);
  await apply("-f", cluster.file("pods.json", JSON.stringify({ apiVersion: "v1", kind: "List", items: pods })));

  const spoilt = (more) =>
    apply("-f", cluster.file("spoilt.json", JSON.stringify({ ...pods[0], spec: { ...pods[0].spec, ...more } })));
  await expect(spoilt({ securityContext: {} })).rejects.toThrow(/violates PodSecurity/);
  await expect(spoilt({ misspelt: 1 })).rejects.toThrow(/unknown field/);
});

test("the kustomizations' manifests are what the chart gives, and the chart refuses a misspelt value", async () => {
  const PATH = `${dirname(await programForTests("helm"))}${delimiter}${process.env.PATH}`;
  await run(join(ROOT, "scripts/k8s-render"), [join(dir, "rendered")], { env: { ...cleanEnv, PATH } });
  for (const file of ["base/services.yaml", "with-servers/servers.yaml"])
    expect(readFileSync(join(ROOT, "k8s", file), "utf8")).toBe(readFileSync(join(dir, "rendered", file), "utf8"));
  await expect(helm("template", "k8s/chart", "--set", "redis.bundeld=false")).rejects.toThrow("bundeld");
});

test("the chart makes its secrets once, and keeps them through a new installation", async () => {
  const secrets = async () => (await cluster.get("secrets", "-n", "charted", "-l", "!owner")).items;
  const install = () => helm("install", "belfry", "k8s/chart", "-n", "charted", "--create-namespace");
  await install();
  const first = await secrets();
  const { "belfry-redis": redis, "belfry-servers": urls } = Object.fromEntries(
    first.map((one) => [one.metadata.name, one.data]),
  );
  expect([first.length, atob(urls.BELFRY_REDIS_URL)]).toEqual([
    4,
    expect.stringContaining(`:${atob(redis.password)}@`),
  ]);
  await helm("uninstall", "belfry", "-n", "charted");
  await install();
  expect(await secrets()).toEqual(first);
});

test("a BELFRY_REDIS_URL that happens to be exported does not end up in the secrets", async () => {
  const env = { ...cluster.env, BELFRY_REDIS_URL: "redis://127.0.0.1:1" };
  await expect(run(join(ROOT, "scripts/k8s-secrets"), [], { env })).rejects.toThrow("Add --own-redis");
});

test("making the secrets again changes none", async () => {
  const before = await cluster.get("secrets");
  expect(before.items).toHaveLength(4);
  await run(join(ROOT, "scripts/k8s-secrets"), [], { env: cluster.env });
  expect(await cluster.get("secrets")).toEqual(before);
});

test("the manifests' services deliver on the overlay's Redis, through a handover, a failover, a lost volume and a restart of all", async () => {
  await cluster.kubectl("apply", "-k", "k8s/with-servers");
  const redis = await startRedisPods(dir, cluster);
  onTestFinished(() => Promise.all(redis.pods.map(({ kill }) => kill())));
  const zeroth = await redis.whole();

  let api;
  for (const { spec } of (await cluster.get("deployments")).items) {
    const [container] = spec.template.spec.containers;
    const env = relocate(await cluster.environmentOf(container), redis.addresses);
    expect(env.BELFRY_SECRETS_KEY).toMatch(/^\w{64}$/);
    for (const name of ["BELFRY_KAFKA_BROKERS", "BELFRY_ETCD_ENDPOINTS"]) {
      expect(env[name].split(",")).toHaveLength(3);
      env[name] = servers.env[name];
    }
    // There is one broker here, which the compose test has used too.
    const started = await startContainer(
      container.args,
      { ...env, BELFRY_KAFKA_REPLICATION_FACTOR: "1", BELFRY_NAMESPACE: "k8s" },
      await freePort(),
    );
    for (const { httpGet } of [container.startupProbe, container.livenessProbe, container.readinessProbe]) {
      expect(container.ports.find(({ name }) => name === httpGet.port).containerPort).toBe(8080);
      await until(
        async () => (await started.api.send("GET", httpGet.path, undefined, { host: "10.0.0.7:8080" })).status === 200,
      );
    }
    if (container.args[0] === "api") api = started.api.as(env.BELFRY_ADMIN_KEY);
  }

  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const [queue, { url }] = [api.queue("orders"), receiver.target()];
  let rounds = 0;
  async function keepsAllAndDelivers() {
    const id = `now-${++rounds}`;
    await until(async () => (await queue.create({ id, target: { url } })).status < 300);
    await queue.reaches(id, "succeeded");
    await until(() =>
      queue.createAll(range(100).map((n) => ({ id: `${id}-${n}`, delay: "1d", target: { url } }))).then(() => true),
    );
    await queue.counted({ scheduled: 100 * rounds, succeeded: rounds });
  }
  await keepsAllAndDelivers();

  // Every sentinel knows of the new primary by the time that the old one may stop.
  await Promise.all([zeroth.preStop(), keepsAllAndDelivers()]);
  const named = redis.pods.map(({ cli }) => cli("SENTINEL_PORT", "sentinel", "get-master-addr-by-name", "belfry"));
  const [, follows] = (await zeroth.cli("REDIS_PORT", "role")).split("\n");
  expect((await Promise.all(named)).map((reply) => reply.split("\n")[0])).toEqual(Array(3).fill(follows));
  const first = await redis.whole();
  expect(first).not.toBe(zeroth);

  await first.kill();
  await keepsAllAndDelivers();
  first.start();
  const second = await redis.whole();
  expect(second).not.toBe(first);

  // Back at once, and empty. As the primary it would have emptied the others.
  await second.kill();
  second.loseVolume();
  second.start();
  expect(await redis.whole()).not.toBe(second);
  await keepsAllAndDelivers();

  // One replica misses a round, and must not come back as the primary.
  const third = await redis.whole();
  await redis.pods.find((pod) => pod !== third).kill();
  await keepsAllAndDelivers();
  await Promise.all(redis.pods.map(({ kill }) => kill()));
  for (const { start } of redis.pods) start();
  expect(await redis.whole()).toBe(third);
  await keepsAllAndDelivers();
});

test("the overlay on disk has no Redis, and its services reach its Kvrocks", async () => {
  const { items } = JSON.parse(await cluster.kubectl("apply", "-k", "k8s/on-disk", "-o", "json"));
  expect(items.filter(({ metadata }) => metadata.name.includes("redis"))).toEqual([]);
  const { containers, volumes } = (await cluster.get("statefulset", "belfry-kvrocks")).spec.template.spec;
  const { data } = await cluster.get("configmap", volumes[0].configMap.name);
  const port = await startKvrocksContainer(
    containers[0].command,
    await cluster.environmentOf(containers[0]),
    data["kvrocks.conf"],
  );
  const deployments = (await cluster.get("deployments")).items;
  const envs = await Promise.all(
    deployments.map(({ spec }) => cluster.environmentOf(spec.template.spec.containers[0])),
  );
  expect(new Set(envs.map(({ BELFRY_REDIS_URL }) => BELFRY_REDIS_URL)).size).toBe(1);
  expect(envs[0].BELFRY_FORMER_REDIS_URL).toContain("belfry-redis-0-stable:26379");
  await expectApiOnDisk(relocate(envs[0], { "belfry-kvrocks:6379": `127.0.0.1:${port}` }));
});

test("the manual's steps for servers of one's own give the pods that Redis", async () => {
  await cluster.kubectl("delete", "-n", "belfry", "secret", "belfry-servers");
  await cluster.kubectl("delete", "-n", "belfry", "deployments", "--all");
  const [steps] = blocks("docs/guides/deployment.md", "With servers of your own", "sh");
  await run("bash", ["-ec", steps], { cwd: ROOT, env: cluster.env });
  const [container] = (await cluster.get("deployment", "belfry-worker")).spec.template.spec.containers;
  expect((await cluster.environmentOf(container)).BELFRY_REDIS_URL).toBe(settingsIn(steps).BELFRY_REDIS_URL);
});
