// One cluster with ten million waiting tasks, or as many millions as the argument says, with `appendfsync everysec`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startRedis } from "@belfry/cli/servers/redis";
import { sleep } from "@belfry/shared/platform";
import { tools } from "@belfry/tests/servers";
import { until } from "@belfry/tests/until";
import { redisConfig, startBelfry } from "../support/belfry.ts";
import { figure, percent } from "../support/figures.ts";
import { burst, inAYear, steady, store, warmUp } from "../support/loads.ts";
import { startNeighbour } from "../support/neighbour.ts";
import { startPeer } from "../support/peers.ts";
import { startCounter } from "../support/receiver.ts";
import { describeIdle, describeLateness, describeResident, stepReport } from "../support/report.ts";

const TOTAL = Number(process.argv[2] ?? 10) * 1_000_000;
const TENTH = TOTAL / 10;
const counter = await startCounter();

// Their numbers are beyond any that the receiver expects.
const waiting = (from, count) => ({ from: 100 * TOTAL + from, count });

async function bytesOfBullMq() {
  const bullmq = await startPeer("bullmq", "everysec", counter.url);
  const before = await bullmq.redis.usedBytes();
  await store(bullmq.add, waiting(0, TENTH), inAYear);
  const bytes = ((await bullmq.redis.usedBytes()) - before) / TENTH;
  await bullmq.stop();
  return bytes;
}
const theirBytes = await bytesOfBullMq();

const belfry = await startBelfry("cluster", "everysec", counter.url);
const { step, note, print } = stepReport(belfry);
const besideNeighbour = await startNeighbour(belfry, counter);
const doomed = await belfry.queue("doomed");
const intakeAtLeast = await warmUp(belfry.add, counter);
let smallRate;
let intake;

await step("100,000 due at one instant, with none waiting", async () => {
  smallRate = (await burst(belfry.add, counter, 100_000, intakeAtLeast)).perSecond;
  return `${figure(smallRate)} a second`;
});

await step(`Storing ${figure(TOTAL)}`, async () => {
  const before = await belfry.redis.usedBytes();
  await store(doomed.add, waiting(0, TENTH), inAYear);
  const early = describeResident(belfry);
  intake = await store(belfry.add, waiting(TENTH, TOTAL - TENTH), inAYear);
  const bytes = ((await belfry.redis.usedBytes()) - before) / TOTAL;
  const { used_memory_rss: resident } = await belfry.redis.info("memory");
  note(
    "Redis memory for a task",
    `${figure(bytes)} bytes, ${percent(bytes / theirBytes)} of BullMQ's ${figure(theirBytes)}`,
  );
  note("Redis resident", `${figure(resident / 2 ** 30)} GiB`);
  note(`Services' resident MiB at ${figure(TENTH)}`, early);
  note(`Services' resident MiB at ${figure(TOTAL)}`, describeResident(belfry));
  return `${figure(intake)} a second`;
});

await step("Lateness at 1,000 a second", async () =>
  describeLateness(await steady(belfry.add, counter, { seconds: 20 })),
);
await sleep(5000);
await step("Idle, share of a core", () => describeIdle(belfry));

await step(`${figure(TENTH)} due at one instant`, async () => {
  const { perSecond, early, beside } = await burst(belfry.add, counter, TENTH, intake, (tally) =>
    besideNeighbour(50, 200, Date.now() + 500, tally.allArrived),
  );
  note("Another queue's lateness meanwhile", beside);
  return `${figure(perSecond)} a second, ${percent(perSecond / smallRate)} of the rate for 100,000; ${early} early`;
});

await step("Lateness at 1,000 a second during an AOF rewrite", () =>
  besideNeighbour(1000, 90, Date.now() + 5000, async () => {
    await belfry.redis.client.bgrewriteaof();
    await until(async () => (await belfry.redis.info("persistence")).aof_rewrite_in_progress === "0", 300_000);
  }),
);

const dir = join(belfry.infra.dir, "redis");
const port = Number(new URL(belfry.env.BELFRY_REDIS_URL).port);
const { scheduled } = await belfry.api.queue("bench").counts();
await belfry.infra.servers.Redis.stop("SIGKILL");
const killedAtMs = Date.now();
belfry.infra.servers.Redis = await startRedis({ dir, port, config: redisConfig("everysec") }, tools);
await warmUp((tasks) => until(() => belfry.add(tasks).then(() => true)), counter, 1);
const loadSeconds = /DB loaded from append only file: ([\d.]+)/.exec(readFileSync(join(dir, "redis.log"), "utf8"))[1];
note(
  "kill -9 of Redis, after that rewrite",
  `loaded in ${figure(Number(loadSeconds))} s, first delivery after ${figure((Date.now() - killedAtMs) / 1000)} s`,
);
await belfry.api.queue("bench").counted({ scheduled });
await until(() => belfry.redis.client.ping());

await step(`Deleting a queue of ${figure(TENTH)}`, async () => {
  const before = await belfry.redis.usedBytes();
  let tookMs;
  const lateness = await besideNeighbour(1000, 30, Date.now() + 3000, async () => {
    const sentAtMs = performance.now();
    await belfry.api.queue("doomed").send("DELETE", "?force=true");
    tookMs = performance.now() - sentAtMs;
    await until(async () => before - (await belfry.redis.usedBytes()) > 200 * TENTH);
  });
  return `answered in ${figure(tookMs)} ms; another queue's lateness until the memory was back: ${lateness}`;
});

await belfry.stop();
counter.close();
print();
