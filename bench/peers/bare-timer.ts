// The limit of lateness: a timer that sends the same POSTs, with nothing stored.
// `bare-timer.ts RECEIVER_URL PAYLOAD`, and on standard input a line of JSON for each batch of tasks.
import { createInterface } from "node:readline";
import { signedPoster } from "./post.ts";

const [post, payload] = [signedPoster(process.argv[2]), JSON.parse(process.argv[3])];

function sendAt(task) {
  const waitMs = task.runAtMs - (performance.timeOrigin + performance.now());
  // A timer may fire early.
  if (waitMs > 0) setTimeout(sendAt, Math.max(1, Math.floor(waitMs)), task);
  else void post(task.id, payload);
}

for await (const line of createInterface({ input: process.stdin })) JSON.parse(line).forEach(sendAt);
process.exit(0);
