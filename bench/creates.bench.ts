// Single creates over 64 connections, against a bare Fastify route that parses the same body, and against
// publishing that payload by QStash's protocol: `creates [runs]`.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { launchServer } from "@belfry/cli/servers/child";
import { freePort } from "@belfry/cli/servers/ports";
import { ROOT } from "@belfry/tests/processes";
import { scratchDir } from "@belfry/tests/servers";
import { range } from "@belfry/tests/until";
import { startBelfry, taskJson } from "./support/belfry.ts";
import { figure, median, percent, printTable, withSpread } from "./support/figures.ts";
import { idOf } from "./support/receiver.ts";
import { meterCpu } from "./support/usage.ts";

const runs = Number(process.argv[2] ?? 3);
const CONNECTIONS = 64;
const [WARM_UP_MS, MEASURE_MS] = [3000, 4000];
const [BEFORE_ID, AFTER_ID] = taskJson({ id: "ID", runAtMs: Date.now() + 86_400_000 }).split("ID");
const LENGTH = BEFORE_ID.length + idOf(0).length + AFTER_ID.length;
const HEAD = `POST /v1/queues/bench/tasks HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\ncontent-length: ${LENGTH}\r\n\r\n`;
const PUBLISH = `POST /qstash/v2/publish/http://127.0.0.1:1/ HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\nupstash-method: POST\r\nupstash-delay: 1d\r\ncontent-length: 100\r\n\r\n"${"x".repeat(98)}"`;
let created = 0;

/** On bare sockets, so that the load takes as little of the machine as it can. Answers the requests a second. */
async function hammer(port: number, forMs: number, request = (n: number) => HEAD + BEFORE_ID + idOf(n) + AFTER_ID) {
  const [before, beganAtMs] = [created, performance.now()];
  async function connection() {
    const socket = connect({ port, host: "127.0.0.1", noDelay: true });
    const send = () => socket.write(request(created++), "latin1");
    socket.on("data", (reply) => {
      if (reply.latin1Slice(9, 12) !== "201") throw new Error(`A create failed: ${reply}`);
      if (performance.now() - beganAtMs < forMs) send();
      else socket.destroy();
    });
    send();
    await once(socket, "close");
  }
  await Promise.all(range(CONNECTIONS).map(connection));
  return (1000 * (created - before)) / (performance.now() - beganAtMs);
}

const [dir, barePort] = [scratchDir(), await freePort()];
const bare = await launchServer(
  "Fastify",
  {
    command: process.execPath,
    args: ["--v8-pool-size=0", join(ROOT, "bench/peers/bare-fastify.ts"), String(barePort)],
    logFile: join(dir, "log"),
  },
  /^listening/m,
);
await hammer(barePort, WARM_UP_MS);

const rows = [];
for (const appendfsync of ["everysec", "always"]) {
  const belfry = await startBelfry("cluster", appendfsync, "http://127.0.0.1:1/");
  const port = Number(new URL(belfry.api.url).port);
  await hammer(port, WARM_UP_MS);
  const [ours, theirs] = [[], []];
  const calls = await belfry.redis.meterCalls();
  const cpu = meterCpu({ api: belfry.pids.api, Redis: belfry.pids.Redis });
  let stored = 0;
  for (const _ of range(runs)) {
    theirs.push(await hammer(barePort, MEASURE_MS));
    stored -= created;
    ours.push(await hammer(port, MEASURE_MS));
    stored += created;
  }
  const [{ api, Redis }, { calls: all, slow, longestMs }] = [cpu(), await calls()];
  await hammer(port, WARM_UP_MS, () => PUBLISH);
  const published = [];
  for (const _ of range(runs))
    published.push((await hammer(port, MEASURE_MS, () => PUBLISH)) / (await hammer(port, MEASURE_MS)));
  rows.push([
    appendfsync,
    withSpread(ours),
    withSpread(theirs),
    percent(median(ours) / median(theirs)),
    `api ${figure(api / stored)}, Redis ${figure(Redis / stored)}`,
    `${slow} of ${figure(all)}`,
    figure(longestMs),
    withSpread(published),
  ]);
  await belfry.stop();
}
await bare.stop();
rmSync(dir, { recursive: true });
printTable(
  [
    "appendfsync",
    "Belfry /s",
    "bare Fastify /s",
    "share",
    "µs of CPU for one",
    "Redis calls of 20 ms or more",
    "longest, ms",
    "publishing, times Belfry's",
  ],
  rows,
);
