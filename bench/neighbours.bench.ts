// What a healthy target sees beside targets that hang, and what a worker can hold. Each case has a new cluster with
// default settings and `appendfsync always`. An argument picks cases by name.
import { once } from "node:events";
import { createServer } from "node:net";
import { sleep } from "@belfry/shared/platform";
import { deploy } from "@belfry/tests/processes";
import { startReceiver } from "@belfry/tests/receiver";
import { startNativeServers } from "@belfry/tests/servers";
import { range } from "@belfry/tests/until";
import { figure, percent, percentile, printTable } from "./support/figures.ts";
import { peakResidentMiB, podLimitMiB } from "./support/usage.ts";

/** Reads requests, and never answers. */
async function startSink() {
  const sockets = new Set();
  const server = createServer((socket) => {
    sockets.add(
      socket
        .on("error", () => undefined)
        .on("close", () => sockets.delete(socket))
        .resume(),
    );
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 8192 }), "listening");
  const close = () => [server.close(), ...[...sockets].map((socket) => socket.destroy())];
  return { url: `http://127.0.0.1:${server.address().port}/`, sockets, close };
}

async function queueOf({ belfry }, name, url, settings = {}) {
  const queue = belfry.api.queue(name);
  await queue.configure({ target: { url }, ...settings });
  return queue;
}

const steadily = (seconds, fromMs, more = {}) => range(100 * seconds).map((n) => ({ runAt: fromMs + 10 * n, ...more }));

function describe(deliveries) {
  const [p50, p99, worst] = [0.5, 0.99, 1].map((share) =>
    percentile(
      deliveries.map(({ latenessMs }) => latenessMs),
      share,
    ),
  );
  return `p50 ${p50} ms, p99 ${p99} ms, worst ${worst} ms`;
}

/** The healthy queue's 40 s take in the first timeouts. With `atOnce`, they begin as all the others come due. */
const besideQueues = (count, atOnce) => async (context) => {
  const target = context.receiver.target(() => sleep(500).then(() => 200));
  const healthy = await queueOf(context, "healthy", target.url);
  const runAt = atOnce ? Date.now() + 3000 + 80 * count : undefined;
  for (const n of range(count))
    await (await queueOf(context, `q${n}`, context.sink.url)).createAll(range(300).map(() => ({ runAt })));
  if (runAt < Date.now() + 1000) throw new Error("The tasks came due while they were still being stored.");
  await healthy.createAll(steadily(40, runAt ?? Date.now() + 1000));
  return `${describe(await target.received(4000, 180_000))}; ${context.sink.sockets.size} connections hang at the end`;
};

const besideHosts = (hosts) => async (context) => {
  const sinks = [context.sink, ...(await Promise.all(range(hosts - 1).map(startSink)))];
  const target = context.receiver.target();
  const queue = await queueOf(context, "webhooks", target.url);
  const runAt = Date.now() + 5000;
  await queue.createAll(
    range(20_000).map((n) => ({ runAt, tags: ["hanging"], target: { url: sinks[n % hosts].url } })),
  );
  await queue.createAll(steadily(20, runAt));
  const lateness = describe(await target.received(2000));
  const waiting = (await queue.list("tag=hanging&limit=1000")).filter(({ state }) => state === "scheduled");
  const saySo = waiting.filter(({ attempts, waitingOn }) => attempts === 0 && waitingOn === "slots").length;
  for (const sink of sinks) sink.close();
  return `${lateness}; ${figure(saySo)} of ${figure(waiting.length)} that wait say slots, with no attempt used`;
};

const slowTarget = (settings) => async (context) => {
  const target = context.receiver.target(() => sleep(2000).then(() => 200));
  const queue = await queueOf(context, "slow", target.url, settings);
  const fromMs = Date.now() + 5000;
  await queue.createAll(range(40_000).map(() => ({ runAt: fromMs })));
  await sleep(fromMs + 30_000 - Date.now());
  const { waitingOn } = (await queue.send("GET", "")).body;
  return `${figure(target.deliveries.filter(({ atMs }) => atMs < fromMs + 30_000).length / 30)} a second, and the rest wait on ${waitingOn}`;
};

const everySlot = (payloadBytes, tasksEach) => async (context) => {
  const worker = context.belfry.services.at(-1);
  const body = "x".repeat(payloadBytes);
  const perBatch = Math.min(1000, Math.floor(2 ** 23 / payloadBytes));
  for (const n of range(16)) {
    const queue = await queueOf(context, `q${n}`, context.sink.url, { concurrency: 2000, timeout: "10m" });
    for (let left = tasksEach(n); left > 0; left -= perBatch)
      await queue.createAll(range(Math.min(left, perBatch)).map(() => ({ body })));
  }
  for (const n of range(200))
    await (await queueOf(context, `more${n}`, context.sink.url, { timeout: "10m" })).createAll(
      range(8).map(() => ({ body })),
    );
  for (let before = -1; before < context.sink.sockets.size; await sleep(3000)) before = context.sink.sockets.size;
  return `${figure(context.sink.sockets.size)} attempts, and at most ${Math.round(peakResidentMiB(worker.pid))} of the pod's ${podLimitMiB("worker")} MiB`;
};

const strictRate = (limit) => async (context) => {
  const target = context.receiver.target();
  await (await queueOf(context, "partner", target.url, { rate: { limit, per: "1s" } })).createAll(
    range(30 * limit).map(() => ({})),
  );
  const times = (await target.received(30 * limit)).map(({ atMs }) => atMs);
  const tightestMs = Math.min(...times.slice(limit).map((atMs, n) => atMs - times[n]));
  const share = (1000 * (times.length - 1)) / (times.at(-1) - times[0]) / limit;
  return `${limit + 1} requests took at least ${tightestMs} ms; the average is ${percent(share)} of the limit`;
};

const CASES = [
  ["Beside 30 hanging queues", 2, besideQueues(30, false)],
  ["Beside 300 hanging queues", 2, besideQueues(300, false)],
  ["Beside 300 hanging queues, with one worker", 1, besideQueues(300, false)],
  ["Beside 300 hanging queues whose tasks come due at one instant", 2, besideQueues(300, true)],
  ["Behind 20,000 tasks of its queue for a hanging host", 2, besideHosts(1)],
  ["Behind 20,000 tasks of its queue for 200 hanging hosts", 2, besideHosts(200)],
  ["Answers after 2 s, with one worker", 1, slowTarget({})],
  ["Answers after 2 s, with one worker and a concurrency of 2,000", 1, slowTarget({ concurrency: 2000 })],
  ["Every slot full, with payloads of 100 bytes", 1, everySlot(100, () => 1000)],
  ["Every slot full, with payloads of 31 KiB", 1, everySlot(31 * 1024, () => 600)],
  ["Every slot full, with payloads of 256 KiB", 1, everySlot(256 * 1024, (n) => (n === 0 ? 2000 : 50))],
  ...[2, 10, 200].map((limit) => [`A rate of ${limit} a second`, 2, strictRate(limit)]),
];

const rows = [];
for (const [name, workers, measure] of CASES.filter(([name]) => new RegExp(process.argv[2] ?? "").test(name))) {
  const servers = await startNativeServers();
  const belfry = await deploy("cluster", servers.env, {}, [
    "api",
    "poller",
    "poller",
    ...range(workers).map(() => "worker"),
  ]);
  const [receiver, sink] = [await startReceiver(), await startSink()];
  try {
    rows.push([name, await measure({ belfry, receiver, sink })]);
    console.error(rows.at(-1).join(" | "));
    const fault = belfry.output().match(/.*"level":"(error|fatal)".*/);
    if (fault) throw new Error(`Belfry logged ${fault[0]}`);
  } finally {
    await belfry.stop();
    await Promise.all([servers.stop(), receiver.close(), sink.close()]);
  }
}
printTable(["case", "result"], rows);
