import { freePort } from "@belfry/cli/servers/ports";
import { command } from "@belfry/tests/command";
import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { ownRedis } from "@belfry/tests/own-belfry";
import { openStore } from "@belfry/tests/store";
import { until } from "@belfry/tests/until";
import { expect, test } from "vitest";

const ADMIN_KEY = "admin-key-for-these-tests";
const belfry = useBelfry("cluster", { BELFRY_ADMIN_KEY: ADMIN_KEY }, ["api", "api", "poller", "worker"]);
const run = (line, env) => command(line.split(" "), { BELFRY_URL: belfry.api.url, BELFRY_API_KEY: ADMIN_KEY, ...env });
const newKey = async (access, queues = ["billing-*"]) =>
  (await belfry.admin.send("POST", "/v1/keys", { name: "n", queues, access })).body;

test("a key is stored hashed, and once revoked stops working on every api", async () => {
  const { id, secret } = await newKey("read");
  const store = await openStore(belfry.env.BELFRY_REDIS_URL, {
    namespace: belfry.env.BELFRY_NAMESPACE,
    partitions: 64,
  });
  const stored = String(await store.redis.command("", "hget", store.keys.meta("access_keys"), id));
  store.redis.close();
  expect(stored).toContain(id);
  expect(stored + (await belfry.admin.send("GET", "/v1/keys")).text).not.toContain(secret.slice(-32));

  const status = async (n) => (await belfry.services[n].api.as(secret).send("GET", "/v1/queues")).status;
  expect([await status(0), await status(1)]).toEqual([200, 200]);
  await belfry.admin.send("DELETE", `/v1/keys/${id}`);
  expect(await status(0)).toBe(401);
  await until(async () => (await status(1)) === 401);
});

test("Belfry's own servers and topics are refused as a task's or a queue's target", async () => {
  const queue = await belfry.queue();
  const ports = ["BELFRY_REDIS_URL", "BELFRY_KAFKA_BROKERS", "BELFRY_ETCD_ENDPOINTS"].map((name) =>
    belfry.env[name].split(":").at(-1),
  );
  for (const target of [
    ...ports.map((port) => ({ url: `http://localhost:${port}/` })),
    { topic: `${belfry.env.BELFRY_NAMESPACE}.ready` },
  ]) {
    expect((await queue.create({ target, delay: "3650d" })).body.detail).toMatch(/own (servers|topics)/);
    expect(refusedFields(await queue.configure({ onFailure: target }))).toEqual(["onFailure"]);
  }
});

test("doctor passes a sound cluster, and names each fault of an unsound one with its remedy", async () => {
  const sound = await until(async () =>
    ((result) => result.exit === 0 && result)(await run("doctor --json", belfry.env)),
  );
  expect(sound.json.filter(({ result }) => result === "ok").map(({ check }) => check)).toEqual(
    expect.arrayContaining([
      "api",
      "pollers",
      "Redis persistence",
      "Redis eviction",
      `${belfry.env.BELFRY_NAMESPACE}.ready`,
      expect.stringMatching(/^etcd/),
      "clock of this host",
    ]),
  );

  const { exit, json } = await run("doctor --json", {
    ...belfry.env,
    BELFRY_NAMESPACE: "unused",
    BELFRY_REDIS_URL: await ownRedis(["appendonly no", "maxmemory-policy allkeys-lru"]),
    BELFRY_ETCD_ENDPOINTS: `127.0.0.1:${await freePort()}`,
  });
  expect([exit, json.filter(({ result, remedy }) => result === "problem" && remedy).map(({ check }) => check)]).toEqual(
    [1, ["Redis persistence", "Redis eviction", "unused.ready", "unused.dead", expect.stringMatching(/^etcd/)]],
  );
});
