// A pull consumer's process: `consumer.ts API_URL QUEUE`. It prints a line of JSON for each lease that Belfry grants or
// extends, and for each outcome that it is about to send. Now and then it loses a reply.
import { setTimeout as pause } from "node:timers/promises";
import { Belfry, Snooze } from "@belfry/client";
import { draw } from "../random.ts";

const LOST_SHARE = 0.01;
/** A consumer lives for only a few dozen takes, so by chance alone a run might lose none. */
const LOST_TAKE = 3;
const [url, queue] = process.argv.slice(2);
const tell = (event) => console.log(JSON.stringify(event));
let [replies, takes] = [0, 0];

async function watchedFetch(to, request) {
  const verb = String(to).split("/").at(-1);
  const { items: sent = [] } = JSON.parse(request.body);
  if (verb !== "heartbeat") for (const { token } of sent) tell({ token, reportedAtMs: Date.now() });
  const reply = await fetch(to, request);
  const { items = [], results = [] } = await reply.clone().json();
  const isLost = draw("lost", url, replies++) < LOST_SHARE || (items.length > 0 && ++takes === LOST_TAKE);
  for (const { token, id, attempt, leaseExpiresAt, leaseMs } of items) {
    const untilMs = Date.parse(leaseExpiresAt);
    tell({ token, id, attempt, fromMs: untilMs - leaseMs, untilMs, isLost });
  }
  for (const [index, { leaseExpiresAt }] of results.entries())
    if (leaseExpiresAt) tell({ token: sent[index].token, untilMs: Date.parse(leaseExpiresAt) });
  if (isLost) throw new TypeError("fetch failed");
  return reply;
}

async function handle({ id, attempt, payload }, { signal }) {
  if (Date.now() < payload.notBeforeMs) throw new Snooze({ runAt: new Date(payload.notBeforeMs) });
  await pause(payload.workMs, undefined, { signal });
  if (attempt <= payload.failures) throw new Error("as planned");
  return id;
}

await new Belfry({ url, fetch: watchedFetch }).queue(queue).work(handle, { concurrency: 200, onError() {} });
