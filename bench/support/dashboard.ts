import { chunks, withDeadline } from "@belfry/shared/platform";
import { launchBrowser } from "@belfry/tests/browser";
import { range } from "@belfry/tests/until";
import { figure } from "./figures.ts";
import { fill } from "./fill.ts";

// Nothing listens there, so the tasks that come due die.
export const NOWHERE = "http://127.0.0.1:1/";
const ROW = "tbody tr";

/** Gives the queue "bench" dead letters and schedules, and "grouped" its groups. Then adds queues until there are 10,000. */
export async function furnish(belfry, groups: number) {
  await belfry.queue("grouped");
  await fill(belfry, "grouped", groups, (n) => `customer-${n}`);
  const [queue, target, retry] = [belfry.api.queue("bench"), { url: NOWHERE }, { maxAttempts: 1 }];
  await queue.createAll(range(5000).map((id) => ({ id, target, tags: ["failed"], retry })));
  await queue.send("POST", "/schedules/batch", {
    schedules: range(1000).map((id) => ({ id, cron: "0 9 1 1 *", timezone: "Asia/Tokyo", target, retry })),
  });
  await queue.send("POST", "/schedules/7/trigger");
  await belfry.api.send("POST", "/v1/keys", { name: "reader", queues: ["*"], access: "read" });
  const runAtMs = Date.now() + 43_200_000;
  const { items } = (await belfry.api.send("GET", "/v1/queues")).body;
  for (const some of chunks(range(10_000 - items.length), 8))
    await Promise.all(some.map((n) => belfry.into(`tenant-${n}`, { target }).add([{ id: `own-${n}`, runAtMs }])));
}

/** Every view, with something that it must show. `id` is a task of the queue "bench". */
export const everyView = (id: string) => ({
  overview: ["/", ROW],
  queues: ["/queues", ROW],
  "a queue's day": ["/queues/bench", ".chart"],
  "its month": ["/queues/bench?period=month", ".chart"],
  "its tasks": ["/queues/bench/tasks", ROW],
  "its dead letters": ["/queues/bench/dead", ROW],
  "its schedules": ["/queues/bench/schedules", ROW],
  "a schedule": ["/queues/bench/schedules/7", ROW],
  "its groups": ["/queues/grouped/groups", ROW],
  "a group": ["/queues/grouped/groups/customer-7", ROW],
  "a task": [`/queues/bench/tasks/${id}`, "pre"],
  "search by id": [`/search?q=${id}`, ROW],
  "search by tag": ["/search?q=failed", ROW],
  "all dead letters": ["/dead", ROW],
  "audit trail": ["/audit", ROW],
  keys: ["/keys", ROW],
  cluster: ["/cluster", ROW],
});

/** From asking for each view's URL, in a new tab with an empty cache, until all of it is drawn, with the verdict. */
export async function timeViews(url: string, views: Record<string, [hash: string, selector: string]>) {
  const browser = await launchBrowser();
  const times = [];
  // The first page also starts the browser's own processes.
  for (const [name, [hash, selector]] of [["", ["/none", "h1"]], ...Object.entries(views)]) {
    const page = await browser.newPage();
    await page.goto(`${url}/#${hash}`, { waitUntil: "commit" });
    const drawnAtMs = await withDeadline(
      page.evaluate(`new Promise(function look(done) {
        const has = (selector) => document.querySelector(selector);
        if (has(${JSON.stringify(selector)}) && has(".age")?.textContent.includes("Checked") && !has(".loading"))
          done(performance.now());
        else requestAnimationFrame(() => look(done));
      })`),
      30_000,
    );
    if (name) times.push(`${name} ${figure(drawnAtMs)}`);
    await page.close();
  }
  await browser.close();
  return times.join(", ");
}
