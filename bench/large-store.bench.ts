// Whether the sentinels keep a busy primary that has five million tasks: scripts/testbed exec -- scripts/bench large-store
// It fails on a failover. The tasks stay, so take the bed down afterwards.
import assert from "node:assert/strict";
import { apiClient } from "@belfry/tests/client";
import { startReceiver } from "@belfry/tests/receiver";
import { range } from "@belfry/tests/until";
import { eventually, installation, REDIS_PODS } from "../tests/testbed/cluster.ts";
import { runDrill } from "../tests/testbed/run.ts";
import { printTable } from "./support/figures.ts";
import { fill } from "./support/fill.ts";

const [STORED, BURST] = [Number(process.argv[2] ?? 5_000_000), 100_000];
const site = installation();
await site.isWhole();
const api = apiClient(site.url).as(await site.key());
const target = (await startReceiver({ host: process.env.TESTBED_ADDRESS })).target();
const { metadata, status } = await site.primary();
const info = async (name) => new RegExp(`^${name}:(.*)`, "m").exec(await site.redis(metadata.name, "info"))[1].trim();

async function queueNamed(name) {
  await api.queue(name).configure({ target: { url: target.url } });
  return api.queue(name);
}

async function store() {
  const secret = (name, key) => site.kubectl(`get secret ${name} -o 'jsonpath={.data.${key}}' | base64 -d`);
  const env = {
    BELFRY_REDIS_URL: `redis://:${await secret("belfry-redis", "password")}@${status.podIP}:6379`,
    BELFRY_SECRETS_KEY: await secret("belfry-secrets-key", "BELFRY_SECRETS_KEY"),
    BELFRY_NAMESPACE: "belfry",
  };
  await fill({ env }, (await queueNamed(`waiting-${Date.now()}`)).name, STORED);
}

const hasRewritten = () => eventually(async () => (await info("aof_rewrite_in_progress")) === "0");

/** On all three at once, as happens by itself when their files have doubled. */
async function rewrite() {
  await hasRewritten();
  const before = Number(await info("aof_rewrites"));
  await Promise.all(REDIS_PODS.map((pod) => site.redis(pod, "bgrewriteaof")));
  await eventually(async () => Number(await info("aof_rewrites")) > before);
  await hasRewritten();
  assert.equal(await info("aof_last_bgrewrite_status"), "ok");
}

async function burst() {
  const queue = await queueNamed(`burst-${Date.now()}`);
  await queue.send("POST", "/pause");
  await queue.createAll(range(BURST).map((id) => ({ id })));
  await queue.send("POST", "/resume");
  await target.received(BURST, 600_000);
}

const rows = [];
async function measure(name, work) {
  const [since, epoch] = [new Date().toISOString(), await site.epoch()];
  const { latest } = (await work()) ?? {};
  const logs = await site.kubectl(
    `logs -l app.kubernetes.io/name=belfry-redis -c sentinel --tail -1 --since-time ${since}`,
  );
  const failovers = (await site.epoch()) - epoch;
  if (failovers > 0) process.exitCode = 1;
  const suspicions = logs.match(/\+sdown master/g)?.length ?? 0;
  const late = latest ? (latest.latenessMs / 1000).toFixed(2) : "";
  rows.push([name, failovers, suspicions, Math.round((await info("latest_fork_usec")) / 1000), late]);
  console.error(rows.at(-1).join(" | "));
}

if (STORED > 0) await measure(`storing ${STORED.toLocaleString("en-US")} tasks`, store);
await measure("a rewrite of the append-only files", () => runDrill(site, rewrite));
await measure(`a burst of ${BURST.toLocaleString("en-US")}`, () => runDrill(site, burst));
printTable(["during", "failovers", "times a sentinel missed the primary", "last fork, ms", "latest task, s"], rows);
process.exit();
