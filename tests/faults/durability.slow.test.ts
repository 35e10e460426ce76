import { rmSync } from "node:fs";
import { newNamespace } from "@belfry/tests/namespace";
import { startService } from "@belfry/tests/processes";
import { hang, startReceiver } from "@belfry/tests/receiver";
import { scratchDir } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { expect, onTestFinished, test } from "vitest";
import { clusterRedis, sentinelRedis, singleRedis } from "./topologies/redis.ts";

async function standaloneOn(topology, answer?) {
  const dir = scratchDir();
  const [redis, receiver] = [await topology(dir), await startReceiver()];
  const belfry = await (await startService("standalone", { ...redis.env, BELFRY_NAMESPACE: newNamespace() })).ready();
  onTestFinished(async () => {
    await Promise.all([belfry.stop("SIGKILL"), ...redis.nodes.map((node) => node.kill())]);
    receiver.close();
    rmSync(dir, { recursive: true, maxRetries: 5 });
  });
  const [target, queue] = [receiver.target(answer), belfry.api.queue("q")];
  await queue.configure({ target: { url: target.url }, timeout: "5m" });
  return { redis, belfry, target, queue };
}

test("with no replica, nothing is acknowledged or delivered, not even as a repeat of a request", async () => {
  const { redis, belfry, target, queue } = await standaloneOn(sentinelRedis);
  const primary = await redis.primary();
  const replicas = redis.data.filter((node) => node !== primary);
  await replicas[0].kill();
  expect((await queue.create({ id: "kept", delay: "1h" })).status).toBe(201);

  await replicas[1].kill();
  const replies = [
    await queue.create({ id: "a" }),
    await queue.create({ id: "a" }),
    await queue.cancel("kept"),
    await queue.cancel("kept"),
  ];
  expect(replies.map(({ status }) => status)).toEqual([503, 503, 503, 503]);
  expect([await belfry.probe("/readyz"), target.deliveries]).toEqual([503, []]);
  expect(belfry.output()).toContain("BELFRY_REDIS_MIN_REPLICAS");

  await replicas[0].start();
  await until(async () => (await queue.create({ id: "a" })).status === 200);
  await queue.reaches("a", "succeeded");
  expect(target.deliveries).toHaveLength(1);
});

test("a primary that goes on while a replica is promoted acknowledges nothing that is then lost", async () => {
  const { redis, queue } = await standaloneOn(sentinelRedis);
  const old = await redis.primary();
  const acknowledged = [];
  let isOver = false;
  const senders = range(4).map(async (sender) => {
    for (let n = 0; !isOver; n++)
      if ((await queue.create({ id: `${sender}-${n}`, delay: "1h" })).status === 201)
        acknowledged.push(`${sender}-${n}`);
  });
  await until(() => acknowledged.length > 20);
  await until(async () => (await redis.failOver()) === "OK");
  await until(async () => (await redis.primary()) !== old && redis.hasReplaced(old));
  const before = acknowledged.length;
  await until(() => acknowledged.length > before + 20);
  isOver = true;
  await Promise.all(senders);
  const lost = [];
  for (const id of acknowledged) if ((await queue.get(id)).status !== 200) lost.push(id);
  expect(lost).toEqual([]);
});

test("with no sentinel, writes go on while every replica confirms them", async () => {
  const { redis, queue } = await standaloneOn(sentinelRedis);
  const primary = await redis.primary();
  await Promise.all(redis.sentinels.map((sentinel) => sentinel.kill()));
  expect((await queue.create({ id: "a", delay: "1h" })).status).toBe(201);
  await redis.data.find((node) => node !== primary).kill();
  await until(async () => (await queue.create({ delay: "1h" })).status === 503);
});

test("a URL that names one sentinel leads to the new primary after that sentinel has gone", async () => {
  const { redis, queue } = await standaloneOn(async (dir) => {
    const set = await sentinelRedis(dir);
    return { ...set, env: { ...set.env, BELFRY_REDIS_URL: set.env.BELFRY_REDIS_URL.replace(/@.*,/, "@") } };
  });
  await Promise.all([redis.sentinels.at(-1).kill(), (await redis.primary()).kill()]);
  await until(async () => (await queue.create({ delay: "1h" })).status === 201);
});

test("in a Redis Cluster, no task is acknowledged while its queue's document is on one node alone", async () => {
  const { redis, belfry, target } = await standaloneOn(clusterRedis);
  const primaries = await redis.primaries();
  const keys = await Promise.all(primaries.map((node) => node.cli("keys", "*queue_names")));
  const replication = await primaries[keys.findIndex(Boolean)].cli("info", "replication");
  const replicas = redis.nodes.filter(({ port }) => replication.includes(`,port=${port},`));
  await Promise.all(replicas.map((node) => node.kill()));

  // The first of these writes the document. Most of the rest belong on primaries that still have their replicas.
  const queue = belfry.api.queue("new");
  const create = async (id) => (await queue.create({ id, delay: "1h", target: { url: target.url } })).status;
  expect([await create("first"), ...(await Promise.all(range(20).map(create)))]).toEqual(range(21).map(() => 503));

  await replicas[0].start();
  await until(async () => (await create("first")) < 300);
});

test("a sentinel that is given as a plain server is refused with the right form", async () => {
  const { redis } = await standaloneOn(sentinelRedis);
  const api = await startService("api", {
    BELFRY_REDIS_URL: `redis://:${redis.env.BELFRY_REDIS_SENTINEL_PASSWORD}@127.0.0.1:${redis.nodes.at(-1).port}`,
  });
  await api.exited;
  expect(api.output()).toContain("redis+sentinel://host:port/master");
});

test("a success during an outage longer than its lease is recorded afterwards, and not delivered again", async () => {
  const { redis, target, queue } = await standaloneOn(singleRedis, hang);
  await queue.createAll(range(2).map((id) => ({ id })));
  const [answered, held] = await target.received(2);
  await redis.nodes[0].kill();
  answered.response.end();
  await until(() => Date.now() > held.atMs + 7000);
  await redis.nodes[0].start();
  await queue.counted({ succeeded: 1, running: 1 });
  held.response.end();
  await queue.counted({ succeeded: 2 });
  expect(target.deliveries).toHaveLength(2);
});
