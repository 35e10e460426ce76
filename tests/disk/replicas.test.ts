import { range, until } from "@belfry/tests/until";
import { Redis } from "ioredis";
import { expect, test } from "vitest";
import { belfryOn, ownServer } from "./belfry-on.ts";

const task = (id) => ({ id, delay: "1d", target: { url: "http://127.0.0.1:1/" } });

async function replicaHasAll(client) {
  await client.incr("written");
  await until(async () => /offset=(\d+),.*master_repl_offset:\1\r/s.test(await client.info("replication")));
}

/** Answers what was acknowledged while the replica was away, and what the replica has once it is all that is left. */
async function loseThePrimary(minReplicas: number) {
  const primary = await ownServer("disk");
  const replica = await ownServer("disk", [`replicaof 127.0.0.1 ${new URL(primary.url).port}`]);
  const client = new Redis(primary.url);
  // A replica is listed before it follows the log, and until then a write is rightly refused.
  await replicaHasAll(client);
  const belfry = await belfryOn(primary.url, { BELFRY_REDIS_MIN_REPLICAS: String(minReplicas) });
  const queue = belfry.api.queue("q");
  await queue.createAll(range(2000).map(task));
  if (minReplicas === 0) await replicaHasAll(client);
  client.disconnect();

  await replica.servers.Kvrocks.stop("SIGKILL");
  const statuses = [(await queue.create(task("alone"))).status, (await queue.create(task("alone"))).status];
  await Promise.all([primary.servers.Kvrocks.stop("SIGKILL"), belfry.stop()]);
  await replica.restart();
  const { counts } = (await (await belfryOn(replica.url)).api.queue("q").send("GET", "")).body;
  return { statuses, kept: counts.scheduled };
}

test("with BELFRY_REDIS_MIN_REPLICAS=1, a replica has on its disk all that was acknowledged", async () => {
  expect(await loseThePrimary(1)).toEqual({ statuses: [503, 503], kept: 2000 });
});

test("without it, a task that only the primary had is lost with the primary", async () => {
  expect(await loseThePrimary(0)).toEqual({ statuses: [201, 200], kept: 2000 });
});
