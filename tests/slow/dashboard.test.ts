import { rmSync } from "node:fs";
import { freePort } from "@belfry/cli/servers/ports";
import { startRedis } from "@belfry/cli/servers/redis";
import { launchBrowser } from "@belfry/tests/browser";
import { deploy } from "@belfry/tests/processes";
import { startReceiver } from "@belfry/tests/receiver";
import { scratchDir, tools } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { afterAll, expect, onTestFinished, test } from "vitest";

const [dir, port] = [scratchDir(), await freePort()];
const redis = await startRedis({ dir, port }, tools);
const belfry = await deploy(
  "standalone",
  { BELFRY_REDIS_URL: `redis://127.0.0.1:${port}` },
  { BELFRY_ADMIN_KEY: "admin" },
);
const [admin, receiver, browser] = [belfry.api.as("admin"), await startReceiver(), await launchBrowser()];
afterAll(async () => {
  receiver.close();
  await Promise.all([browser.close(), belfry.stop(), redis.stop("SIGKILL")]);
  rmSync(dir, { recursive: true });
});

async function open(hash, key = "admin", options = {}) {
  const page = await (
    await browser.newContext({ locale: "en-GB", timezoneId: "America/New_York", ...options })
  ).newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(belfry.api.url) || faults.push(request.url()));
  onTestFinished(() =>
    page
      .context()
      .close()
      .then(() => expect(faults).toEqual([])),
  );
  await page.goto(`${belfry.api.url}/#${hash}`);
  await page.getByLabel("API key").fill(key);
  await page.keyboard.press("Enter");
  return Object.assign(page, {
    push: (name) => page.getByRole("button", { name, exact: true }).click(),
    shows: (text) => page.getByText(text).first().waitFor(),
  });
}

async function queueWith(name, answer?, settings = {}) {
  const [queue, target] = [admin.queue(name), receiver.target(answer)];
  await queue.configure({ target: { url: target.url }, ...settings });
  return { ...queue, target };
}

test("a task is found by keyboard, its failure read, and it is redriven and arrives; markup in it stays text", async () => {
  const id = "<img src=x onerror=alert(1)>/?#";
  const queue = await queueWith("orders", ({ response }) => void response.writeHead(410).end("<b>no such order</b>"));
  await queue.create(
    `{"id":"${id}","tags":["<i>t</i>"],"payload":{"html":"<script>alert(2)</script>","n":130775545883395173}}`,
  );
  await queue.reaches(id, "dead");
  const page = await open("/");
  await page.getByRole("link", { name: "orders" }).waitFor();
  await page.getByRole("searchbox").fill("<i>t</i>");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: id }).press("Enter");
  for (const text of ["HTTP 410", "<b>no such order</b>", "<script>alert(2)</script>", "130775545883395173"])
    await page.shows(text);
  await page.reload();
  await page.getByRole("heading", { name: id, exact: true }).waitFor();
  expect(await page.locator("main :is(img, script, b, i)").count()).toBe(0);

  queue.target.answer = () => 200;
  await page.push("Redrive");
  await queue.target.received(2);
  await page.shows("It was delivered.");
});

test("a task is created in the viewer's zone, moved, held by a pause, run and cancelled", async () => {
  const queue = await queueWith("manual");
  const page = await open("/queues/manual");
  await page.shows("Nothing is due in the next day.");
  await page.push("Pause");
  await page.shows("No attempt starts until it is resumed.");
  await page.push("New task");
  await page.getByLabel("Id", { exact: true }).fill("a");
  await page.getByLabel("After a delay").fill("30");
  await page.push("Create");
  await page
    .getByRole("alert")
    .getByText(/^delay:/)
    .waitFor();
  await page.getByLabel("After a delay").fill("");
  await page.getByLabel("Or at").fill("2090-01-01T09:00");
  await page.push("Create");
  await page.shows("It waits for its time");
  expect((await queue.get("a")).body.runAt).toBe("2090-01-01T14:00:00.000Z");
  await page.push("Move…");
  await page.getByLabel("After a delay").fill("150m");
  await page.push("Move");
  await page.shows("in 2.5 h");
  await page.push("Run now");
  await page.shows("the queue is paused");
  await page.push("Cancel…");
  await page.push("Cancel the task");
  await page.shows("It was cancelled.");
});

test("a bulk action shows its count first, and leaves what does not match or died since", async () => {
  const queue = await queueWith("failing", () => 410);
  await queue.createAll(range(120).map((n) => ({ id: n, tags: [n < 70 ? "old" : "new"] })));
  await queue.counted({ dead: 120 });
  const page = await open("/queues/failing/dead?tag=old");
  await page.push("Purge…");
  await page.shows("Purge 70 tasks?");
  await page.shows("with the tag “old”");
  await queue.create({ id: "since", tags: ["old"] });
  await queue.counted({ dead: 121 });
  await page.push("Purge 70 tasks");
  await page.shows("70 tasks erased.");
  queue.target.answer = () => 200;
  await page.getByLabel("Tag", { exact: true }).fill("new");
  await page.getByRole("button", { name: "Purge…" }).waitFor({ state: "detached" });
  await page.push("Filter");
  await page.getByRole("link", { name: "119" }).waitFor();
  await page.push("Redrive…");
  await page.push("Redrive 50 tasks");
  await queue.counted({ dead: 1, succeeded: 50 });
});

test("a count beyond one dry run is the queue's own, or a range that ends there", async () => {
  const queue = await queueWith("thousands", () => 410);
  await queue.createAll(range(10_050).map((n) => ({ id: n, tags: ["all"] })));
  await queue.counted({ dead: 10_050 }, 120_000);
  const page = await open("/queues/thousands/dead?tag=all");
  await page.push("Purge…");
  await page.shows("Purge 10,000 to 10,050 tasks?");
  await page.push("Close");
  await page.getByLabel("Tag", { exact: true }).fill("");
  await page.push("Filter");
  await page.push("Purge…");
  await page.push("Purge 10,050 tasks");
  await page.shows("10,050 tasks erased.");
});

test("a dialog does not act on a task that replaced its own", async () => {
  const queue = await queueWith("replaced");
  await queue.create({ id: "a", delay: "1h" });
  const page = await open("/queues/replaced/tasks/a");
  await page.push("Cancel…");
  await queue.put("a", { delay: "1h", payload: "the second" });
  await page.shows("the second");
  await page.push("Cancel the task");
  await page.getByRole("dialog").getByRole("alert").waitFor();
  expect((await queue.get("a")).body.state).toBe("scheduled");
});

test("a list whose pages stay empty is given up, and says so", async () => {
  await queueWith("sparse");
  const page = await open("/");
  await page.route("**/v1/queues/sparse/tasks?*", (route) => route.fulfill({ json: { items: [], nextCursor: "on" } }));
  await page.goto(`${belfry.api.url}/#/queues/sparse/tasks`);
  await page.shows("The search stopped before its end");
});

test("a schedule's next runs are shown in its zone and the viewer's", async () => {
  const queue = await queueWith("digests");
  await queue.schedule("tokyo", { cron: "0 9 * * *", timezone: "Asia/Tokyo", startAt: "2090-01-02T00:00", maxRuns: 3 });
  const page = await open("/queues/digests/schedules");
  await page
    .getByRole("row", { name: /2 Jan 2090, 09:00:00.*1 Jan 2090, 19:00:00/ })
    .getByRole("link", { name: "tokyo" })
    .click();
  await page.shows("4 Jan 2090, 09:00:00");
  expect(await page.locator("tbody tr").count()).toBe(3);
});

test("a wrong key is asked for again, and a key that only reads is shown no way to write, nor others' queues", async () => {
  await (await queueWith("mine")).create({ id: "a", delay: "1h" });
  const theirs = await queueWith("theirs", () => 410);
  await theirs.create({ id: "a" });
  await until(async () => (await admin.send("GET", "/v1/overview")).text.includes("theirs"));
  const { secret } = (await admin.send("POST", "/v1/keys", { name: "n", queues: ["mine"], access: "read" })).body;
  expect((await belfry.api.as(secret).send("GET", "/v1/overview")).body).toEqual({
    lateMs: 0,
    overdue: 0,
    held: 0,
    dead: 0,
    isPartial: false,
    paused: false,
    queues: [],
    moreQueues: 0,
    mostDead: [],
  });
  const page = await open("/queues/mine/tasks/a", "wrong");
  await page.shows("That key is not valid");
  await page.getByLabel("API key").fill(secret);
  await page.push("Continue");
  await page.shows("It waits for its time");
  await page.getByRole("link", { name: "mine" }).click();
  await page.shows("Settings");
  expect([
    await page.getByRole("button").allTextContents(),
    await page.getByRole("link", { name: "Cluster" }).count(),
  ]).toEqual([["Forget key"], 0]);
});

test("an open breaker is the overview's verdict, and comes before dead tasks", async () => {
  const [failed, broken] = [
    await queueWith("gone", () => 410),
    await queueWith("broken", () => 500, { breaker: { failures: 1, cooldown: "1h" } }),
  ];
  for (const queue of [failed, broken]) await queue.create({ id: "a" });
  const page = await open("/");
  await page.shows("the breaker is open in broken");
  await page.getByRole("link", { name: "gone" }).waitFor();
  expect(await page.locator("tbody a").first().textContent()).toBe("broken");
  await page.goto(`${belfry.api.url}/#/queues/broken/tasks/a`);
  await page.shows(broken.target.url);
});

test("every view fits a phone, and one that cannot load says why", async () => {
  const queue = await queueWith("a-queue-with-a-rather-long-name-for-a-small-screen");
  await queue.createAll([{ id: "x".repeat(200), delay: "1h", tags: ["y".repeat(100)] }, { id: "done" }]);
  await queue.schedule("s", { rrule: "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;BYHOUR=17" });
  await until(async () =>
    (await admin.send("GET", "/v1/overview")).body.minutes.some(
      ({ succeeded, latenessP99Ms }) => succeeded > 0 && latenessP99Ms > 0,
    ),
  );
  const page = await open("/", "admin", { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
  await page.shows("Attempts a minute");
  const inQueue = ["", "/tasks", `/tasks/${"x".repeat(200)}`, "/dead", "/schedules", "/schedules/s"].map(
    (path) => `/queues/${queue.name}${path}`,
  );
  for (const hash of ["/", "/queues?prefix=a-", "/dead", "/cluster", "/search?q=done", ...inQueue]) {
    await page.goto(`${belfry.api.url}/?${hash.length}#${hash}`, { waitUntil: "networkidle" });
    await page.locator("section").first().waitFor();
    expect([
      hash,
      await page.getByRole("alert").count(),
      await page.evaluate("document.documentElement.scrollWidth"),
    ]).toEqual([hash, 0, 360]);
  }
  await page.goto(`${belfry.api.url}/#/queues/nobody`);
  await page.getByRole("alert").getByText('There is no queue "nobody"').waitFor();
});
