// A million tasks, or as many millions as the argument says, go from Redis to Kvrocks and on to another Redis.
import { createHash } from "node:crypto";
import { command } from "@belfry/tests/command";
import { deploy } from "@belfry/tests/processes";
import { startLoneRedis } from "@belfry/tests/servers";
import { redisConfig, startBelfry } from "./support/belfry.ts";
import { figure, printTable } from "./support/figures.ts";
import { store } from "./support/loads.ts";
import { startCounter } from "./support/receiver.ts";

const TOTAL = Number(process.argv[2] ?? 1) * 1_000_000;
const counter = await startCounter();

/** Of every task, as the api lists it. */
async function digestOf(api) {
  const digest = createHash("sha256");
  let count = 0;
  for (let cursor = ""; cursor !== null; ) {
    const { items, nextCursor } = (await api.queue("bench").send("GET", `/tasks?limit=1000&cursor=${cursor}`)).body;
    for (const item of items) digest.update(JSON.stringify(item));
    [count, cursor] = [count + items.length, nextCursor];
  }
  return `${count} tasks, ${digest.digest("hex").slice(0, 12)}`;
}

const first = await startBelfry("standalone", "everysec", counter.url);
const { BELFRY_NAMESPACE } = first.env;
const [tally, nowMs] = [counter.expect(TOTAL), Date.now()];
await first.pause();
// Over the last month, and with many at each instant.
await store(first.add, tally, (n) => nowMs - 1 - (n % 40_000) * 60_000);
const rows = [["Redis", "", await digestOf(first.api)]];
await Promise.all(first.services.map((service) => service.stop()));

const servers = {
  Kvrocks: await startLoneRedis([], "disk"),
  "Redis again": await startLoneRedis(redisConfig("everysec")),
};
let from = first.env.BELFRY_REDIS_URL;
for (const [name, { env }] of Object.entries(servers)) {
  const beganAtMs = performance.now();
  const copy = await command(["copy-store", "--from", from, "--to", env.BELFRY_REDIS_URL], { BELFRY_NAMESPACE });
  if (copy.exit !== 0) throw new Error(copy.stderr);
  const seconds = (performance.now() - beganAtMs) / 1000;
  const belfry = await deploy("standalone", env, { BELFRY_NAMESPACE });
  rows.push([name, figure(seconds), await digestOf(belfry.api)]);
  console.error(rows.at(-1).join(" | "));
  if (name === "Redis again") {
    await belfry.api.queue("bench").send("POST", "/resume");
    await tally.allArrived();
    await belfry.api.queue("bench").counted({ succeeded: TOTAL });
  }
  await belfry.stop();
  from = env.BELFRY_REDIS_URL;
}
await Promise.all([first, ...Object.values(servers)].map((one) => one.stop()));
counter.close();
printTable(["server", "seconds to copy there", "what the api lists"], rows);
if (new Set(rows.map(([, , digest]) => digest)).size > 1) throw new Error("A copy reads differently.");
console.log(`All ${figure(TOTAL)} were then delivered, each once.`);
