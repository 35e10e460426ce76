// Customers' endpoints, with one worker and `appendfsync always`: 100,000 of them on 3,000 hosts, a dead one's backlog, and
// a page of one's log. `endpoints [crowd|backlog|log]`.
import { once } from "node:events";
import { createServer } from "node:http";
import { chunks, sleep } from "@belfry/shared/platform";
import { startNativeServers } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { deployOn, redisConfig } from "./support/belfry.ts";
import { figure, median, percent, percentile, printTable } from "./support/figures.ts";
import { inGroups, store } from "./support/loads.ts";
import { startCounter } from "./support/receiver.ts";
import { meterCpu, peakResidentMiB, podLimitMiB } from "./support/usage.ts";

const [ENDPOINTS, HOSTS, PER_SECOND, SECONDS] = [100_000, 3000, 500, 60];
const SETTINGS = { allowedTargets: ["127.0.0.0/8"], perGroup: { breaker: { failures: 5, cooldown: "1m" } } };

let receive = (_request, _response) => undefined;
const servers = range(HOSTS).map((n) =>
  createServer((request, response) => receive(request.resume(), response)).listen(
    0,
    `127.1.${n >> 7}.${1 + (n & 127)}`,
  ),
);
await Promise.all(servers.map((server) => once(server, "listening")));
const urlOf = (n: number) => `http://${servers[n % HOSTS].address().address}:${servers[n % HOSTS].address().port}/${n}`;

const counter = await startCounter();
const infra = await startNativeServers(redisConfig("always"));
const belfry = await deployOn(infra, "cluster", counter.url, ["api", "poller", "worker"]);

async function setEndpoint(queue: string, group: string, url: string) {
  const { status, text } = await belfry.api.queue(queue).send("PUT", `/groups/${group}`, { target: { url } });
  if (status !== 200) throw new Error(text);
}

const fates = new Map();
let called = 0;

/** Each task is for an endpoint that has had none. `fateOf` that is 200, 500 or "hangs". */
async function stream(name: string, fateOf) {
  const [lateMs, fromMs] = [[], Date.now() + 5000];
  receive = ({ url, headers }, response) => {
    const fate = fates.get(Number(url.slice(1)));
    if (fate === 200) lateMs.push(Date.now() - Date.parse(headers["belfry-run-at"]));
    if (fate !== "hangs") response.writeHead(fate).end();
  };
  const numbers = range(PER_SECOND * SECONDS).map(() => (called++ * 7919) % ENDPOINTS);
  for (const n of numbers) fates.set(n, fateOf(n));
  const tasks = numbers.map((n, id) => ({ id, group: `customer-${n}`, runAtMs: fromMs + (1000 * id) / PER_SECOND }));
  for (const some of chunks(tasks, 1000)) await belfry.into("crowd").add(some);
  const healthy = numbers.filter((n) => fateOf(n) === 200).length;
  await until(() => lateMs.length === healthy, 1000 * (SECONDS + 60));
  const [p50, p99, worst] = [0.5, 0.99, 1].map((share) => percentile(lateMs, share));
  const memory = `${Math.round(peakResidentMiB(belfry.pids.worker[0]))} of its pod's ${podLimitMiB("worker")} MiB`;
  return [name, `The healthy ones: p50 ${p50} ms, p99 ${p99} ms, worst ${worst} ms. The worker: at most ${memory}.`];
}

async function crowd() {
  await belfry.queue("crowd", SETTINGS);
  const [beganAtMs, usedBytes] = [Date.now(), await belfry.redis.usedBytes()];
  for (const some of chunks(range(ENDPOINTS), 200))
    await Promise.all(some.map((n) => setEndpoint("crowd", `customer-${n}`, urlOf(n))));
  const [perSecond, bytes] = [
    (1000 * ENDPOINTS) / (Date.now() - beganAtMs),
    (await belfry.redis.usedBytes()) - usedBytes,
  ];
  // 101 and 3,000 have no common factor, so most hosts have endpoints of each kind.
  const scattered = (n) => (n % 101 === 0 ? "hangs" : n % 101 <= 5 ? 500 : 200);
  return [
    ["Setting up 100,000", `${figure(perSecond)} a second, and ${figure(bytes / ENDPOINTS)} bytes each`],
    await stream("5% fail and 1% hang", scattered),
    await stream("After that, a tenth of the hosts hang too", (n) => ((n % HOSTS) % 10 === 0 ? "hangs" : 200)),
  ];
}

async function backlog() {
  const retry = { initialDelay: "10ms", maxDelay: "10ms", maxAttempts: 10_000 };
  const queue = await belfry.queue("backlog", {
    ...SETTINGS,
    retry,
    perGroup: { breaker: { failures: 5, cooldown: "5s" } },
  });
  async function idleShare() {
    await sleep(3000);
    const meter = meterCpu(belfry.pids);
    await sleep(20_000);
    return percent(Object.values(meter()).reduce((sum, micros) => sum + micros) / 20e6);
  }
  const [without, probesAtMs, tally] = [await idleShare(), [], counter.expect(100_000)];
  receive = (_, response) => probesAtMs.push(Date.now()) && response.writeHead(500).end();
  await setEndpoint("backlog", "customer-0", urlOf(0));
  await store(inGroups(queue.add, 1), tally, () => undefined);
  const beside = await idleShare();
  const gapsMs = probesAtMs.slice(5).map((atMs, index) => atMs - probesAtMs[index + 4]);
  const changedAtMs = Date.now();
  await setEndpoint("backlog", "customer-0", counter.url);
  await until(() => tally.arrived > 0);
  const firstMs = Math.min(...tally.arrivedAtMs.filter(Boolean)) - changedAtMs;
  await belfry.api.queue("backlog").send("DELETE", "?force=true");
  return [
    [
      "100,000 behind an open breaker of 5 s",
      `Probes ${Math.min(...gapsMs)} to ${Math.max(...gapsMs)} ms apart. CPU: ${beside} of a core, and ${without} without them.`,
    ],
    ["A new URL for those", `The first arrived ${figure(firstMs)} ms after the request was sent.`],
  ];
}

/** The endpoint's own tasks are the oldest, so that a walk through the others would have furthest to go. */
async function log() {
  async function fill(name: string, count: number) {
    const [queue, tally] = [
      await belfry.queue(name, { ...SETTINGS, perGroup: { concurrency: 100 } }),
      counter.expect(200),
    ];
    for (const n of range(500)) await setEndpoint(name, `customer-${n}`, counter.url);
    await store(inGroups(queue.add, 1), tally, () => undefined);
    await tally.allArrived();
    await store(inGroups(queue.add, 1000, "other"), { from: 0, count }, () => Date.now() + 86_400_000);
    const cancel = () => belfry.api.queue(name).send("POST", "/tasks/cancel", { all: true, limit: 10_000 });
    while ((await cancel()).body.hasMore);
    return { name, tookMs: [] };
  }
  const queues = [await fill("small", 10_000), await fill("large", 1_000_000)];
  for (const _ of range(300)) {
    for (const { name, tookMs } of queues) {
      const beganAtMs = performance.now();
      const { body } = await belfry.api.queue(name).send("GET", "/tasks?group=customer-0&order=newest");
      tookMs.push(performance.now() - beganAtMs);
      if (body.items.length !== 100) throw new Error("A page was not full.");
    }
  }
  const [small, large] = queues.map(({ tookMs }) => median(tookMs));
  return [
    [
      "A page of 100 of one's log",
      `${figure(small)} ms beside 10,000 finished tasks, and ${figure(large)} ms beside a million`,
    ],
  ];
}

const rows = [];
for (const part of [backlog, log, crowd].filter(({ name }) => name === (process.argv[2] ?? name)))
  rows.push(...(await part()));
printTable(["case", "result"], rows);
await belfry.stop();
counter.close();
for (const server of servers) server.close().closeAllConnections();
