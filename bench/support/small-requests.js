// A thread that creates one task every 20 ms, apart from the busy thread that sends the load. At a message it answers how
// long each took. It throws if one fails.
import { setTimeout as pause } from "node:timers/promises";
import { parentPort, workerData as url } from "node:worker_threads";

async function create() {
  const sentAtMs = performance.now();
  const reply = await fetch(url, { method: "POST", body: '{"delay": "1d"}' });
  const text = await reply.text();
  if (reply.status !== 201) throw new Error(text);
  return performance.now() - sentAtMs;
}

let isDone = false;
parentPort.once("message", () => {
  isDone = true;
});
await create();
parentPort.postMessage("ready");
const tookMs = [];
while (!isDone) tookMs.push(await create().finally(() => pause(20)));
parentPort.postMessage(tookMs);
