import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "@belfry/cli/servers/ports";
import { newNamespace } from "@belfry/tests/namespace";
import { ownRedis } from "@belfry/tests/own-belfry";
import { BELFRY, startProcess, startService } from "@belfry/tests/processes";
import { startReceiver } from "@belfry/tests/receiver";
import { scratchDir } from "@belfry/tests/servers";
import { openStore } from "@belfry/tests/store";
import { range, until } from "@belfry/tests/until";
import { expect, inject, onTestFinished, test } from "vitest";

// Nothing here gets as far as Kafka or etcd.
const servers = { ...inject("servers"), BELFRY_KAFKA_BROKERS: "127.0.0.1:1", BELFRY_ETCD_ENDPOINTS: "127.0.0.1:1" };

function scratch() {
  const dir = scratchDir();
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

async function started(role, env) {
  const service = await startService(role, { BELFRY_NAMESPACE: newNamespace(), ...env });
  onTestFinished(() => service.stop());
  return service;
}

/** The one line that a process which refuses to start has written. */
async function refusal(role, env) {
  const service = await started(role, env);
  await service.exited;
  const lines = service
    .output()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines).toMatchObject([{ level: "fatal" }]);
  return lines[0].msg;
}

test.each([
  ["api", { BELFRY_REDIS_URL: "" }, /needs BELFRY_REDIS_URL/],
  ["api", { BELFRY_REDIS_URL: "me:hush@localhost" }, /^BELFRY_REDIS_URL must be (?!.*hush)/],
  ["api", { BELFRY_LISTEN: "0.0.0.0:0" }, /needs BELFRY_ADMIN_KEY/],
  ["api", { BELFRY_ALLOWED_TARGETS: "10.0.0.0/99" }, /BELFRY_ALLOWED_TARGETS has "10.0.0.0\/99"/],
  ["poller", { BELFRY_ETCD_ENDPOINTS: "" }, /needs BELFRY_ETCD_ENDPOINTS/],
  ["worker", { BELFRY_WORKER_CONCURRENCY: "many" }, /BELFRY_WORKER_CONCURRENCY must be/],
  ["worker", { BELFRY_ATTEMPT_LEASE: "500ms" }, /BELFRY_ATTEMPT_LEASE must be a duration from "2s"/],
  ["worker", { BELFRY_KAFKA_TLS_CA: "/nowhere" }, /BELFRY_KAFKA_TLS_CA must be/],
])("%s with %j stops with one line that names the setting", async (role, env, why) => {
  expect(await refusal(role, { ...servers, ...env })).toMatch(why);
});

test("a port in use is named", async () => {
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  expect(await refusal("api", { ...servers, BELFRY_LISTEN: `127.0.0.1:${receiver.port}` })).toMatch(
    /another process.*BELFRY_LISTEN/,
  );
});

test("a store with another partition count or format is refused", async () => {
  const env = { ...servers, BELFRY_NAMESPACE: newNamespace() };
  const store = await openStore(servers.BELFRY_REDIS_URL, { namespace: env.BELFRY_NAMESPACE, partitions: 8 });
  onTestFinished(() => store.redis.close());
  expect(await refusal("api", env)).toMatch(/created with 8 partitions/);
  await store.redis.command("", "set", store.keys.meta("format"), '{"version":99,"partitions":64}');
  expect(await refusal("api", env)).toMatch(/has format 99/);
});

test("a Redis that evicts is refused, even with CONFIG blocked", async () => {
  const blocked = 'rename-command CONFIG ""';
  expect(await refusal("api", { BELFRY_REDIS_URL: await ownRedis([blocked, "maxmemory-policy allkeys-lru"]) })).toMatch(
    /allkeys-lru/,
  );
});

test("a misspelt setting is pointed out, and the keep-alive follows its own", async () => {
  const api = await (await started("api", { ...servers, BELFRY_REDIS_ULR: "x", BELFRY_KEEP_ALIVE: "11m" })).ready();
  expect((await api.api.send("GET", "/healthz")).headers["keep-alive"]).toBe("timeout=660");
  await until(() => /did you mean BELFRY_REDIS_URL/.test(api.output()));
});

test("a missing database, a replica and a full Redis are each refused with the remedy", async () => {
  const url = await ownRedis([]);
  const missing = await started("api", { BELFRY_REDIS_URL: `${url}/99` });
  await missing.exited;
  expect(missing.output()).toMatch(/"fatal".*names database 99/);
  const replica = await ownRedis([`replicaof 127.0.0.1 ${new URL(url).port}`]);
  expect(await refusal("api", { BELFRY_REDIS_URL: replica })).toMatch(/names a replica/);
  expect(await refusal("api", { BELFRY_REDIS_URL: await ownRedis(["maxmemory 1"]) })).toMatch(/Raise maxmemory/);
});

test("a data node that is given as a sentinel is named as the mistake", async () => {
  const api = await started("api", {
    BELFRY_REDIS_URL: `redis+sentinel://${new URL(servers.BELFRY_REDIS_URL).host}/main`,
  });
  await until(() => api.output().includes("That is not a sentinel"));
});

test("a Redis that is late is named once and waited for, while the api is live but not ready", async () => {
  const port = await freePort();
  const api = await started("api", { BELFRY_REDIS_URL: `redis://127.0.0.1:${port}` });
  await until(async () => (await api.probe("/healthz")) === 200);
  const reply = await api.api.queue("q").get("a");
  expect([await api.probe("/readyz"), reply.status, reply.headers["retry-after"]]).toEqual([503, 503, "1"]);
  await ownRedis([], port);
  await api.ready();
  expect(api.output().match(/BELFRY_REDIS_URL\) is unavailable/g)).toHaveLength(1);
});

test("an unreachable Kafka and etcd are each named once", async () => {
  const poller = await started("poller", {
    ...servers,
    BELFRY_KAFKA_BROKERS: `127.0.0.1:${await freePort()}`,
    BELFRY_ETCD_ENDPOINTS: `127.0.0.1:${await freePort()}`,
  });
  await until(() => poller.output().match(/is unavailable/g)?.length >= 2);
  await poller.stop();
  expect(
    poller
      .output()
      .match(/BELFRY_\w+(?=\) is unavailable)/g)
      .sort(),
  ).toEqual(["BELFRY_ETCD_ENDPOINTS", "BELFRY_KAFKA_BROKERS"]);
});

test.each(["SIGINT", "SIGKILL"])(
  "standalone with its own Redis delivers after a %s what was stored before",
  async (signal) => {
    const receiver = await startReceiver();
    onTestFinished(receiver.close);
    const target = receiver.target();
    const env = { BELFRY_DATA_DIR: `${scratch()}/my données`, BELFRY_NAMESPACE: "belfry" };
    const first = await (await started("standalone", env)).ready();
    expect(await refusal("standalone", env)).toMatch(/Another Belfry is using/);
    const { body: task } = await first.api.queue("q").create({ id: "a", delay: "1h", target: { url: target.url } });
    await first.stop(signal);

    const second = await (await started("standalone", env)).ready();
    await second.api.queue("q").move("a", { delay: "0s" });
    expect((await target.received())[0].headers["webhook-id"]).toBe(task.webhookId);
  },
);

test("where Redis cannot be installed, standalone says what to install", async () => {
  expect(
    await refusal("standalone", { PATH: scratch(), BELFRY_CACHE_DIR: scratch(), BELFRY_DATA_DIR: scratch() }),
  ).toMatch(/apt-get install redis-server/);
});

test("a Redis that is too old is not installed from apt", async () => {
  const bin = scratch();
  const programs = {
    "apt-get": 'echo "$1" >>"$PATH/calls"',
    "apt-cache": "echo '  Candidate: 5:6.0.16-1ubuntu1'",
    sudo: 'shift; exec "$@"',
  };
  for (const [name, code] of Object.entries(programs))
    writeFileSync(join(bin, name), `#!/bin/sh\n${code}\n`, { mode: 0o755 });
  const service = await started("standalone", { PATH: bin, BELFRY_CACHE_DIR: scratch(), BELFRY_DATA_DIR: scratch() });
  await service.exited;
  expect(service.output()).toContain("6.0.16-1ubuntu1, which is too old");
  expect(readFileSync(join(bin, "calls"), "utf8")).toBe("update\n");
});

test("belfry listen verifies a delivery, an endpoint's and a large bundle, refuses a forgery, and prints no control character", async () => {
  const belfry = await (await started("standalone", { BELFRY_REDIS_URL: servers.BELFRY_REDIS_URL })).ready();
  const port = await freePort();
  const listener = await startProcess(process.execPath, [BELFRY, "listen", "--port", String(port)], {
    BELFRY_URL: belfry.api.url,
  });
  onTestFinished(() => listener.stop());
  await until(() => listener.output().includes("Listening"));
  const url = `http://127.0.0.1:${port}/`;
  await belfry.api.queue("q").create({ id: "a", target: { url }, body: "\x1b[2Jhello" });
  await until(() => /q\/a, attempt 1, .*signature verified\n {2}\\u001b\[2Jhello/.test(listener.output()));
  const bundled = belfry.api.queue("bundled");
  await bundled.configure({ allowedTargets: ["127.0.0.1"], bundle: { max: 20 }, retry: { maxAttempts: 1 } });
  await bundled.send("PUT", "/groups/acme", { target: { url } });
  expect((await bundled.send("POST", "/groups/acme/test")).body.succeeded).toBe(true);
  await bundled.createAll([{ group: "acme" }, { group: "other", target: { url } }]);
  await bundled.send("POST", "/pause");
  await bundled.createAll(range(15).map(() => ({ target: { url }, payload: "x".repeat(250_000) })));
  await bundled.send("POST", "/resume");
  await bundled.counted({ succeeded: 17 });
  expect(listener.output()).not.toMatch(/not checked|BAD/);
  const headers = {
    "belfry-queue": "q",
    "webhook-id": "x",
    "webhook-timestamp": `${Math.floor(Date.now() / 1000)}`,
    "webhook-signature": "v1,AAAA",
  };
  expect((await fetch(url, { method: "POST", headers })).status).toBe(401);
});
