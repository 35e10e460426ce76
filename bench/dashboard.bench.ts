// How long each view of the dashboard takes to load, with ten million tasks and 10,000 queues.
import { chunks } from "@belfry/shared/platform";
import { range } from "@belfry/tests/until";
import { startBelfry } from "./support/belfry.ts";
import { timeViews } from "./support/dashboard.ts";
import { printTable } from "./support/figures.ts";
import { store } from "./support/loads.ts";
import { idOf } from "./support/receiver.ts";

const TOTAL = Number(process.argv[2] ?? 10) * 1_000_000;
const DAY_MS = 86_400_000;
// Nothing listens there, so the few tasks that come due die.
const url = "http://127.0.0.1:1/";
const belfry = await startBelfry("cluster", "everysec", url);
const queue = belfry.api.queue("bench");
await queue.createAll(range(5000).map((id) => ({ id, tags: ["failed"], retry: { maxAttempts: 1 } })));
await queue.send("POST", "/schedules/batch", {
  schedules: range(1000).map((id) => ({ id, cron: "0 9 1 1 *", timezone: "Asia/Tokyo" })),
});
const fromMs = Date.now() + DAY_MS / 2;
for (const some of chunks(range(9999), 8))
  await Promise.all(
    some.map((n) => belfry.into(`tenant-${n}`, { url }).add([{ id: idOf(TOTAL + n), runAtMs: fromMs }])),
  );
await store(belfry.add, { from: 0, count: TOTAL }, (n) => fromMs + ((n * 2_654_435_761) % (365 * DAY_MS)));

const ROW = "tbody tr";
const times = await timeViews(belfry.api.url, {
  overview: ["/", ROW],
  queues: ["/queues", ROW],
  "a queue's day": ["/queues/bench", ".chart"],
  "its month": ["/queues/bench?period=month", ".chart"],
  "its tasks": ["/queues/bench/tasks", ROW],
  "its dead letters": ["/queues/bench/dead", ROW],
  "its schedules": ["/queues/bench/schedules", ROW],
  "a schedule": ["/queues/bench/schedules/7", ROW],
  "a task": [`/queues/bench/tasks/${idOf(7)}`, "pre"],
  "search by id": [`/search?q=${idOf(7)}`, ROW],
  "search by tag": ["/search?q=failed", ROW],
  "all dead letters": ["/dead", ROW],
  cluster: ["/cluster", ROW],
});
await belfry.stop();
printTable(["milliseconds to load"], [[times]]);
