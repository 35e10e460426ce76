import { hang } from "@belfry/tests/receiver";
import { range } from "@belfry/tests/until";
import { expect, test } from "vitest";
import { useDashboard } from "./operator.ts";

const { belfry, open } = useDashboard();
const HOUR_MS = 3_600_000;

test("a task is found, its failure read, and it is redriven and arrives; markup in it stays text", async () => {
  const id = "<img src=x onerror=alert(1)>/?#";
  const queue = await belfry.queue(({ response }) => void response.writeHead(410).end("<b>no such order</b>"));
  await queue.create(
    `{"id":"${id}","tags":["<i>t</i>"],"payload":{"html":"<script>alert(2)</script>","n":130775545883395173}}`,
  );
  await queue.reaches(id, "dead");
  const page = await open("/");
  await page.enter({ "Find a task by id or tag": "<i>t</i>" });
  await page.keyboard.press("Enter");
  await page.follow(id);
  for (const text of ["HTTP 410", "<b>no such order</b>", "<script>alert(2)</script>", "130775545883395173"])
    await page.shows(text);
  await page.reload();
  await page.getByRole("heading", { name: id, exact: true }).waitFor();
  expect(await page.locator("main :is(img, script, b, i)").count()).toBe(0);

  queue.target.answer = () => 200;
  await page.push("Redrive");
  await page.shows("It was delivered.");
  await page.shows("Redriven by admin");
  expect(await page.focusedText()).toBe("It is scheduled again.");
});

test("a task is created in the viewer's zone, moved with a warning of the past, and cancelled for good", async () => {
  const queue = await belfry.queue();
  const page = await open(`/queues/${queue.name}`);
  await page.push("New task");
  await page.enter({ Id: "a", "After a delay": "30" });
  await page.push("Create");
  expect(await page.refusal()).toMatch(/^After a delay: "30"/);
  expect(
    await page.field("After a delay").evaluate((one) => [one === document.activeElement, one.ariaInvalid]),
  ).toEqual([true, "true"]);
  await page.enter({ "After a delay": "", "Or at, in your time zone": "2090-01-01T09:00" });
  await page.push("Create");
  await page.shows("It waits for its time");
  expect((await queue.get("a")).body.runAt).toBe("2090-01-01T14:00:00.000Z");

  await page.push("Move…");
  await page.enter({ "Or at, in your time zone": "2020-01-01T09:00" });
  await page.shows("That time is in the past");
  await page.keyboard.press("Escape");
  // The page's own refresh gets no answer, so what it shows is out of date.
  await new Promise((held) => page.route("**/tasks/a", held, { times: 1 }));
  await queue.move("a", { runAt: "2091-06-01T16:00Z" });
  await page.push("Move…");
  await page.getByRole("dialog").getByText("1 Jun 2091, 12:00:00").waitFor();
  expect(await page.field("Or at, in your time zone").inputValue()).toBe("");
  await page.enter({ "After a delay": "150m" });
  await page.push("Move");
  await page.shows("in 2.5 h");
  expect(await page.focusedText()).toBe("Move…");

  await page.push("Cancel…");
  await page.enter({ "If the same task is sent again": "Keep" });
  await page.push("Cancel the task");
  await page.shows("Is closed");
  expect(await page.focusedText()).toBe("The task is cancelled.");

  await page.follow(queue.name);
  await page.push("New task");
  await page.enter({ Id: "a" });
  await page.push("Create");
  expect(await page.refusal()).toBe("Id: belongs to a task that is cancelled.");
});

test("trying Create again after a lost answer makes one task, also with other content", async () => {
  const queue = await belfry.queue();
  const page = await open("/");
  for (const [made, delay] of [
    [1, "1h"],
    [2, "2h"],
  ]) {
    await page.visit(`/queues/${queue.name}`);
    await page.route("**/tasks", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await page.push("New task");
    await page.enter({ "After a delay": "1h" });
    await page.push("Create");
    expect(await page.refusal()).toContain("may or may not have been done");
    await page.enter({ "After a delay": delay });
    await page.push("Create");
    await page.shows("It waits for its time");
    expect((await queue.counts()).scheduled).toBe(made);
  }
});

test("a double click acts once, also where the button has turned into its opposite by the second", async () => {
  const queue = await belfry.queue();
  await queue.schedule("s", { cron: "0 0 1 1 *" });
  const page = await open(`/queues/${queue.name}/schedules/s`);
  const posts = [];
  page.on(
    "request",
    (request) =>
      /schedules\/s\//.test(request.url()) &&
      request.method() === "POST" &&
      posts.push(request.url().split("/").at(-1)),
  );
  await page.button("Pause s").click();
  await page.button("Resume s").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await page.button("Run now").evaluate((button) => [button.click(), button.click()]);
  await page.shows("It was delivered.");
  expect(posts).toEqual(["pause", "trigger"]);
});

test("Run now says so when a task's hours still hold it", async () => {
  const queue = await belfry.queue();
  const closed = String((new Date().getUTCHours() + 12) % 24).padStart(2, "0");
  await queue.create({ id: "a", delay: "3d", hours: { from: `${closed}:00`, to: `${closed}:30`, timezone: "UTC" } });
  const page = await open(`/queues/${queue.name}/tasks/a`);
  await page.push("Run now");
  await page.shows("its hours are closed");
});

test("Run now puts a task before a backlog, by its priority", async () => {
  const queue = await belfry.queue(undefined, { rate: { limit: 2, per: "1s" } });
  await queue.createAll(range(300).map((id) => ({ id, runAt: Date.now() - HOUR_MS + id })));
  await queue.create({ id: "urgent", delay: "1h", expiresAfter: "20m" });
  const page = await open(`/queues/${queue.name}/tasks/urgent`);
  await page.push("Run now");
  expect((await queue.reaches("urgent", "succeeded")).priority).toBe(1);
  expect((await queue.counts()).succeeded).toBeLessThan(100);
  await queue.send("DELETE", "?force=true");
});

test("Run now asks only before it changes a group's order, and then overtakes tasks that are overdue", async () => {
  const queue = await belfry.queue();
  await queue.createAll(["alone", "other"].map((id) => ({ id, group: "c0", delay: "1h" })));
  const page = await open(`/queues/${queue.name}/tasks/alone?group=c0`);
  await page.push("Run now");
  await page.shows("It was delivered.");

  await queue.send("POST", "/groups/c1/pause");
  await queue.createAll(["paid", "packed", "shipped"].map((id) => ({ id, group: "c1", runAt: Date.now() - HOUR_MS })));
  await page.visit(`/queues/${queue.name}/tasks/shipped?group=c1`);
  await page.getByRole("heading", { name: "shipped" }).waitFor();
  await page.push("Run now");
  await page.push("Run it first");
  await page.shows("It is first in its group's line.");
  await queue.send("POST", "/groups/c1/resume");
  expect((await queue.target.received(4)).map(({ id }) => id)).toEqual(["alone", "shipped", "paid", "packed"]);
  expect((await queue.list("priority=1")).map(({ id }) => id).sort()).toEqual(["alone", "shipped"]);
});

test.each([
  ["moved", () => 500],
  ["snoozed", ({ response }) => void response.writeHead(200, { "belfry-snooze": "1h" }).end()],
])("the first task of an ordered group that is %s is shown to hold the group", async (how, answer) => {
  const queue = await belfry.queue(answer, { retry: { delays: ["1h"] } });
  await queue.createAll(["first", "second"].map((id) => ({ id, group: "g" })));
  const page = await open(`/queues/${queue.name}/tasks/first?group=g`);
  await page.shows("its whole group waits for it");
  await page.push("Move…");
  await page.shows("its whole group will wait until its new time");
  await page.enter({ "After a delay": "2d" });
  await page.push(how === "moved" ? "Move" : "Close");
  await page.follow("g");
  await page.shows("Its next task has started, and was put off.");
  await page.follow("second in g");
  await page.shows("its group holds it");
  await page.push("Run now");
  await page.shows("But first has started, and stays first until it ends.");
});

test("a pulled task whose lease has lapsed is listed, says so, and offers only a cancel", async () => {
  const queue = await belfry.pullQueue({ lease: "2s" });
  await queue.create({ id: "a" }).then(() => queue.take());
  await queue.reaches("a", "scheduled");
  const page = await open(`/queues/${queue.name}/tasks`);
  await page.getByRole("cell", { name: "lapsed" }).waitFor();
  await page.follow("a");
  await page.shows("Its lease has lapsed");
  expect(await page.getByRole("main").getByRole("button").allTextContents()).toEqual(["Cancel…"]);
});

test("a task is made with a priority, hours and tasks to wait for, and its page has those, its policy and its tag's progress", async () => {
  const queue = await belfry.queue();
  await queue.configure({
    target: { url: queue.target.url, headers: { "X-Key": "hunter2" } },
    expiresAfter: "3h",
    retry: { delays: ["1m"] },
  });
  await queue.createAll([{ tags: ["rows"] }, { id: "last", tags: ["rows"], delay: "1h" }]);
  const page = await open(`/queues/${queue.name}`);
  await page.push("New task");
  await page.enter({ Id: "report", "Tags, one on each line": "Smith, Ann\nvip" });
  await page.unfold("Priority and hours");
  await page.enter({
    Priority: "2",
    "Starts only from": "00:00",
    "And until": "24:00",
    "Time zone of the hours": "UTC",
  });
  await page.unfold("After other tasks");
  await page.enter({ "Or after all with the tag": "rows" });
  await page.push("Create");
  await page.shows("1 of 2 stored tasks have ended.");
  await page.shows("Up to 2 attempts, waiting 1m");
  expect(await page.locator("dl div").allTextContents()).toEqual(
    expect.arrayContaining([
      "Priority2",
      "Hours00:00 to 24:00, UTC",
      "Timeout30s",
      "Expires after3h",
      "HeadersX-Key",
      "Waits forlast",
    ]),
  );
  expect((await queue.get("report")).body.tags).toEqual(["Smith, Ann", "vip"]);
});

test("the month's forecast keeps to the viewer's days through a change of the clocks", async () => {
  const queue = await belfry.queue();
  // New York's clocks go back on 2 November 2031. These are half an hour either side of a midnight after that.
  await queue.createAll(["2031-11-11T04:30Z", "2031-11-11T05:30Z", "2031-11-11T05:31Z"].map((runAt) => ({ runAt })));
  const page = await open("/");
  await page.route("**/v1/clock", (route) => route.fulfill({ json: { now: "2031-10-20T12:00:00.000Z", test: false } }));
  await page.waitForResponse("**/v1/clock");
  await page.visit(`/queues/${queue.name}?period=month`);
  await page.shows("3 in the next month");
  const bars = await page.locator("svg g title").allTextContents();
  expect(bars.filter((text) => !/: 0/.test(text))).toEqual([
    expect.stringMatching(/^10 Nov: 1/),
    expect.stringMatching(/^11 Nov: 2/),
  ]);
});

test("a dialog says so when Belfry is slow to answer", async () => {
  const queue = await belfry.queue();
  await queue.create({ id: "a", delay: "1h" });
  const page = await open(`/queues/${queue.name}/tasks/a`);
  await page.route("**/tasks/a?*", (route) => route.request().method() === "DELETE" || route.continue());
  await page.push("Cancel…");
  await page.push("Cancel the task");
  await expect
    .poll(() => page.getByRole("dialog").textContent(), { timeout: 30_000 })
    .toContain("may still take effect");
});

test("a forced cancel that is pending shows, on the task and in lists", async () => {
  const queue = await belfry.queue(hang, { timeout: "10m" });
  await queue.create({ id: "a" });
  const [{ response }] = await queue.target.received();
  const page = await open(`/queues/${queue.name}/tasks/a`);
  await page.push("Cancel…");
  await page.push("Cancel the task");
  await page.shows("A cancel is pending");
  await page.visit(`/queues/${queue.name}/tasks?state=running`);
  await page.getByRole("cell", { name: "cancelling" }).waitFor();
  response.writeHead(500).end();
  expect(await queue.reaches("a", "cancelled")).not.toHaveProperty("cancelRequested");
});

test("an open attempt shows its progress, and then its result", async () => {
  const queue = await belfry.pullQueue({ lease: "10m" });
  await queue.create({ id: "a" });
  const [{ token }] = await queue.take();
  await belfry.api.report("heartbeat", { token, progress: { page: 3 } });
  const page = await open(`/queues/${queue.name}/tasks?state=running`);
  await page.shows('{"page":3}');
  await page.follow("a");
  await page.shows('"page": 3');
  await belfry.api.report("succeed", { token, result: { pages: 9 } });
  await page.shows('"pages": 9');
});

test("a dialog does not act on a task that replaced its own", async () => {
  const queue = await belfry.queue();
  await queue.create({ id: "a", delay: "1h" });
  const page = await open(`/queues/${queue.name}/tasks/a`);
  await page.push("Cancel…");
  await queue.put("a", { delay: "1h", payload: "the second" });
  await page.shows("the second");
  await page.push("Cancel the task");
  expect(await page.refusal()).toMatch(/^Somebody has changed this/);
  expect((await queue.get("a")).body.state).toBe("scheduled");
});

test("the forecast reaches to the end of its period, leaves out what is overdue, and adds up", async () => {
  const queue = await belfry.queue();
  await queue.send("POST", "/pause");
  const delays = ["10m", "59m 50s", "23h 59m 50s", "24h 5m", "30d 23h 59m", "400d"];
  await queue.createAll([{}, {}, ...delays.map((delay) => ({ delay }))]);
  const page = await open(`/queues/${queue.name}`);
  await page.shows("2 overdue, 3 in the next day and 3 later.");
  await page.follow("hour");
  await page.shows("2 overdue, 2 in the next hour and 4 later.");
  await page.follow("month");
  await page.shows("2 overdue, 5 in the next month and 1 later.");
});

test("a list goes past 1,000 rows, and keeps its page and its row through a visit and a reload", async () => {
  const queue = await belfry.queue();
  await queue.createAll(range(1120).map((n) => ({ id: `t${n}`, runAt: Date.UTC(2090, 0) + n })));
  const page = await open(`/queues/${queue.name}/tasks`);
  const row = (n) => page.getByRole("link", { name: `t${n}`, exact: true });
  for (const number of range(21)) {
    await row(50 * number).waitFor();
    await page.follow("Next page");
  }
  await row(1050).waitFor();
  expect(await page.focusedText()).toBe("Next page");
  await page.follow("t1090");
  await page.shows("It waits for its time");
  await page.goBack();
  await expect.poll(page.focusedText).toBe("t1090");
  await page.follow("Previous page");
  await row(1000).waitFor();
  await page.reload();
  await row(1049).waitFor();
});

test("a search whose pages stay empty stops, and can be carried on", async () => {
  const queue = await belfry.queue();
  const page = await open("/");
  await page.route("**/tasks?*", (route) => route.fulfill({ json: { items: [], nextCursor: "on" } }));
  await page.visit(`/queues/${queue.name}/tasks`);
  await page.shows("Nothing so far");
  expect(await page.getByRole("link", { name: "Next page" }).getAttribute("href")).toContain("cursor=on");
});
