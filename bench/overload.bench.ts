// More than an api has memory for, and more than Redis has. An argument picks cases by name.
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { Belfry, RawJson } from "@belfry/client";
import { sleep } from "@belfry/shared/platform";
import { command } from "@belfry/tests/command";
import { newNamespace } from "@belfry/tests/namespace";
import { startService } from "@belfry/tests/processes";
import { scratchDir, startLoneRedis } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { redisConfig } from "./support/belfry.ts";
import { figure, percent, percentile, printTable } from "./support/figures.ts";
import { peakResidentMiB, podLimitMiB, watchRedis } from "./support/usage.ts";

const SETTINGS = { target: { url: "http://127.0.0.1:1/" } };
const TASKS = 52;
const tasksOf = (body) => range(TASKS).map((id) => ({ id, delay: "1d", body }));
const BODY = "x".repeat(250_000);

/** Runs `work` beside a small request every 20 ms. Each must succeed. */
async function besideSmallRequests({ service }, work) {
  const queue = service.api.queue("small");
  await queue.configure(SETTINGS);
  const thread = new Worker(new URL("./support/small-requests.js", import.meta.url), {
    workerData: `${service.api.url}/v1/queues/small/tasks`,
  });
  await once(thread, "message");
  const beganAtMs = performance.now();
  const working = work().finally(() => thread.postMessage("done"));
  const [[tookMs]] = await Promise.all([once(thread, "message"), working]);
  await thread.terminate();
  const small = `small requests took ${figure(percentile(tookMs, 0.5))} ms, at worst ${figure(percentile(tookMs, 1))}`;
  const memory = `at most ${Math.round(peakResidentMiB(service.pid))} of the pod's ${podLimitMiB("api")} MiB`;
  return `${await working}, in ${figure((performance.now() - beganAtMs) / 1000)} s; ${small}; ${memory}`;
}

const sentOnce = (count) => (context) =>
  besideSmallRequests(context, async () => {
    const queues = range(count).map((n) => context.service.api.queue(`q${n}`));
    const body = Buffer.from(JSON.stringify({ tasks: tasksOf(BODY).map((task) => ({ ...task, ...SETTINGS })) }));
    const sentAtMs = performance.now();
    let lastRefusalMs = 0;
    const stored = await Promise.all(
      queues.map(async (queue) => {
        const reply = await queue.send("POST", "/tasks/batch", body);
        if (reply.body.code === "overloaded") lastRefusalMs = performance.now() - sentAtMs;
        else if (reply.body.created !== TASKS) throw new Error(reply.text);
        return reply.status === 200;
      }),
    );
    for (const [n, queue] of queues.entries())
      if (((await queue.counts())?.scheduled ?? 0) !== (stored[n] ? TASKS : 0))
        throw new Error(`${queue.name} is not as it was answered.`);
    return `${stored.filter(Boolean).length} stored, the rest refused within ${figure(lastRefusalMs / 1000)} s`;
  });

/** They all send the same tasks, so that Redis need not hold gigabytes. The api's work is the same. */
const retried = (count) => (context) =>
  besideSmallRequests(context, async () => {
    const queue = new Belfry({ url: context.service.api.url, timeoutMs: 120_000 }).queue("q");
    await queue.put(SETTINGS);
    // As raw JSON, which the callers can share.
    const payload = new RawJson(JSON.stringify(BODY));
    const tasks = range(TASKS).map((id) => ({ id, delay: "1d", payload }));
    const results = await Promise.all(range(count).map(() => queue.tasks.createMany(tasks)));
    return `all ${figure(results.flat().length)} tasks acknowledged`;
  });

/** A task of a few bytes is the most work that a byte can bring. */
const tiny = (count) => (context) =>
  besideSmallRequests(context, async () => {
    const queue = new Belfry({ url: context.service.api.url }).queue("q");
    await queue.put(SETTINGS);
    const batchOf = (caller) => range(1000).map((n) => ({ id: `${caller}-${n}`, delay: "1d" }));
    const results = await Promise.all(range(count).map((caller) => queue.tasks.createMany(batchOf(caller))));
    const { scheduled } = await context.service.api.queue("q").counts();
    if (scheduled !== 1000 * count) throw new Error(`${scheduled} tasks are stored.`);
    return `all ${figure(results.flat().length)} tasks acknowledged`;
  });

const imported = (count) => (context) =>
  besideSmallRequests(context, async () => {
    const file = join(context.dir, "tasks.jsonl");
    writeFileSync(
      file,
      tasksOf(BODY)
        .map((task) => JSON.stringify(task))
        .join("\n"),
    );
    const { api } = context.service;
    const run = (n) =>
      command(["import", file, "-q", `q${n}`, "--url", SETTINGS.target.url, "--json"], { BELFRY_URL: api.url });
    const [runs] = await Promise.all([Promise.all(range(count).map(run)), retried(40)(context)]);
    if (runs.some(({ json }) => json.imported !== TASKS)) throw new Error(JSON.stringify(runs));
    return `all imported, through ${/^belfry_overloaded_total (\d+)/m.exec((await api.send("GET", "/metrics")).text)[1]} refusals in all`;
  });

const schedules =
  (count, bytes) =>
  async ({ service, redis }) => {
    const LIMIT = 12 * 2 ** 20;
    await redis.client.config("SET", "maxmemory", LIMIT);
    const queue = service.api.queue("q");
    await queue.configure(SETTINGS);
    await queue.send("POST", "/pause");
    const startAt = Date.now() + 3000;
    for (const n of range(count))
      await queue.schedule(n, { every: "1s", startAt, misfire: "all", body: "x".repeat(bytes) });
    await until(() => service.output().includes("held back"), 120_000);
    let most = 0;
    for (const _ of range(200)) {
      const { used_memory, mem_not_counted_for_evict } = await redis.info("memory");
      most = Math.max(most, used_memory - mem_not_counted_for_evict);
      await sleep(100);
    }
    return `at most ${percent(most / LIMIT)} of maxmemory in the 20 s after it was full`;
  };

const CASES = [
  ...[40, 400].map((count) => [`${count} batches of 13 MB at once`, "api", sentOnce(count)]),
  ...[40, 400].map((count) => [`${count} callers of the client, with 13 MB each`, "api", retried(count)]),
  ["1,000 callers of the client, with 1,000 tiny tasks each", "api", tiny(1000)],
  ["8 imports of 13 MB, beside 40 such callers", "api", imported(8)],
  ["1,000 schedules of every second, paused, on 12 MiB", "standalone", schedules(1000, 500)],
  ["20 such schedules of 256 KiB", "standalone", schedules(20, 256 * 1024)],
];

const rows = [];
for (const [name, role, measure] of CASES.filter(([name]) => new RegExp(process.argv[2] ?? "").test(name))) {
  const [server, dir] = [await startLoneRedis(redisConfig("always")), scratchDir()];
  const redis = await watchRedis(server.env.BELFRY_REDIS_URL);
  // Node gives its heap half of a container's memory.
  const nodeArgs = [`--max-old-space-size=${podLimitMiB("api") / 2}`];
  const service = await (
    await startService(role, { ...server.env, BELFRY_NAMESPACE: newNamespace() }, { nodeArgs })
  ).ready();
  try {
    rows.push([name, await measure({ service, redis, dir })]);
    console.error(rows.at(-1).join(" | "));
    const fault = service.output().match(/.*("level":"(error|fatal)"|is unavailable).*/);
    if (fault) throw new Error(`Belfry logged ${fault[0]}`);
  } finally {
    redis.client.disconnect();
    await service.stop("SIGKILL");
    await server.stop();
    rmSync(dir, { recursive: true });
  }
}
printTable(["case", "result"], rows);
