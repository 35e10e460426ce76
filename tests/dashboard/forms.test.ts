import { until } from "@belfry/tests/until";
import { expect, test } from "vitest";
import { useDashboard } from "./operator.ts";

const { belfry, open } = useDashboard();
const read = async (queue, path = "") => (await queue.send("GET", path)).body;

test("an empty installation leads to a first task", async () => {
  const target = belfry.receiver.target();
  const page = await open("/");
  await page.push("Schedule a first task");
  await page.enter({ "After a delay": "100ms", URL: target.url });
  await page.push("Create");
  await page.shows("It was delivered.");
  expect(target.deliveries.map(({ body }) => body)).toEqual(['{"hello":"world"}']);
});

test("a queue is created with limits, paused, resumed and deleted, and a new one replaces no other", async () => {
  const [queue, { url }] = [belfry.admin.queue("partner"), belfry.receiver.target()];
  const page = await open("/queues");
  await page.push("New queue");
  await page.enter({
    Name: "partner",
    URL: url,
    "Rate limit": "10",
    "Attempts at once": "5",
    "Spread starts over": "1h",
    "Breaker opens after": "3",
  });
  await page.unfold("Retries");
  await page.enter({ "Expire after": "30m", "Exact waits": "1m, 1h" });
  await page.push("Create");
  await page.shows("Spread starts over: is 1h and “Expire after” is 30m");
  await page.enter({ "Expire after": "3h" });
  await page.unfold("Groups");
  await page.enter({ "Keep a group in order": "No" });
  await page.push("Create");
  await page.shows("10 per 1s, 5 at once, spread over 1h");
  expect(await read(queue)).toMatchObject({
    target: { url },
    breaker: { failures: 3, cooldown: "1m" },
    retry: { delays: ["1m", "1h"] },
    perGroup: { ordered: false },
    expiresAfter: "3h",
  });

  await page.push("Edit settings…");
  await page.unfold("Retries");
  await page.enter({ "Most attempts": "5" });
  await page.push("Save");
  expect(await page.refusal()).toMatch(/^Exact waits: cannot go with/);
  await page.push("Close");

  await page.push("Pause queue…");
  await page.push("Pause the queue");
  await page.shows("No attempt starts until it is resumed.");
  await page.push("Resume queue");
  await until(async () => !(await read(queue)).paused);

  await page.follow("Queues");
  await page.push("New queue");
  await page.enter({ Name: "partner" });
  await page.push("Create");
  expect([await page.refusal(), (await read(queue)).concurrency]).toEqual([
    expect.stringMatching(/^Name: belongs to/),
    5,
  ]);
  await page.push("Close");
  await page.follow("partner");
  await page.push("Delete queue…");
  await page.enter({ "Type the queue's name": "partner" });
  await page.push("Delete the queue");
  await page.shows("The queue partner is deleted.");
  expect((await read(queue)).code).toBe("queue_not_found");
});

test("editing a queue sends only what was changed, and so keeps its secrets and a colleague's change", async () => {
  const queue = await belfry.queue();
  const target = { url: queue.target.url, headers: { authorization: "secret" } };
  await queue.configure({ target, concurrency: 5, spread: "1s", retry: { maxAttempts: 7, factor: 3 } });
  const page = await open(`/queues/${queue.name}`);
  await page.push("Edit settings…");
  await page.enter({ "Attempts at once": "9", "Spread starts over": "" });
  await queue.configure({ retention: "3d" }, "PATCH");
  await page.unfold("Retries");
  await page.enter({ "Most attempts": "" });
  await page.push("Save");
  await page.shows("The settings are saved.");
  const saved = await read(queue);
  expect([saved, saved.spread]).toMatchObject([
    { concurrency: 9, retention: "3d", retry: { maxAttempts: 20, factor: 3 } },
    undefined,
  ]);
  await queue.create({});
  expect((await queue.target.received())[0].headers.authorization).toBe("secret");

  await page.push("Edit settings…");
  await page.enter({ URL: target.url.replace("127.0.0.1", "localhost") });
  await page.push("Save");
  expect(await page.refusal()).toMatch(/^Headers: the value of "authorization" is hidden.* type it again\.$/);
  await page.enter({ URL: `${target.url}?v=2`, Headers: "authorization: ********\nx-more: 1" });
  await page.push("Save");
  await page.shows("?v=2");
  await queue.create({});
  expect((await queue.target.received(2))[1].headers).toMatchObject({ authorization: "secret", "x-more": "1" });

  await page.push("Signing secrets…");
  await page.push("Rotate…");
  await page.enter({ "Keep the old ones for": "1h" });
  await page.push("Rotate");
  await page.shows((await until(async () => (await queue.secrets()).length === 2 && queue.secrets()))[0]);
  await page.push("Close");
  await page.follow("Who changed them");
  await page.getByRole("row", { name: /admin.*Rotated the signing secret/ }).waitFor();
  for (const text of ["concurrency is now 9", "spread is now the default", "target url was changed"])
    await page.shows(text);
});

test("a secret that is typed goes to no host that a colleague has set meanwhile, and a topic can be taken away", async () => {
  const queue = await belfry.queue(undefined, { onFailure: { topic: "failures", key: "k" } });
  const page = await open(`/queues/${queue.name}`);
  await page.push("Edit settings…");
  const moved = { url: queue.target.url.replace("127.0.0.1", "localhost") };
  await queue.configure({ target: moved }, "PATCH");
  await page.unfold("Headers and credentials");
  await page.enter({ Headers: "authorization: secret" });
  await page.push("Save");
  expect(await page.refusal()).toContain("somebody has moved");
  await page.unfold("A callback on failure");
  await page.enter({ Headers: "", "Kafka topic on failure": "" });
  await page.push("Save");
  await page.shows("The settings are saved.");
  const { target, onFailure } = await read(queue);
  expect([target, onFailure]).toEqual([moved, undefined]);
});

test("settings can be undone, and a part that a colleague has just set stays", async () => {
  const queue = await belfry.queue();
  const target = { url: queue.target.url, headers: { a: "1" } };
  await queue.configure({ target, retry: { delays: [] }, rate: { limit: 1, per: "1m" }, perGroup: { concurrency: 2 } });
  const page = await open(`/queues/${queue.name}`);
  await page.push("Edit settings…");
  const rate = { limit: 7, per: "1s" };
  await queue.configure({ perGroup: { concurrency: 2, rate } }, "PATCH");
  for (const title of ["Retries", "Hours", "Bundles", "Groups"]) await page.unfold(title);
  expect(await page.field("Exact waits").inputValue()).toBe("none");
  await page.enter({ URL: "", "Rate limit": "", "Exact waits": "", "Attempts at once in a group": "3" });
  await page.enter({ "On the days": "mon, tue", "Time zone of the hours": "UTC", "Most tasks in one request": "50" });
  await page.push("Save");
  await page.shows("Up to 50 tasks in a request");
  await page.shows("mon tue, UTC");
  const saved = await read(queue);
  expect([saved.target, saved.rate, saved.retry.maxAttempts, saved.perGroup]).toEqual([
    undefined,
    undefined,
    20,
    { concurrency: 3, rate },
  ]);
});

test("editing a schedule keeps its hidden headers and all that the form does not show", async () => {
  const queue = await belfry.queue(({ id }) => (id.endsWith(":s") ? 410 : 200));
  const { url } = belfry.receiver.target();
  const fields = {
    every: "1h",
    target: { url: queue.target.url, headers: { a: "secret" } },
    bodyBase64: "/w==",
    onFailure: { url, headers: { b: "other" } },
  };
  const before = (await queue.schedule("s", fields)).body;
  const page = await open(`/queues/${queue.name}/schedules/s`);
  await page.push("Edit…");
  await page.unfold("Priority and hours");
  await page.enter({ Priority: "1" });
  await page.push("Save");
  await page.shows("The schedule is saved.");
  expect(await read(queue, "/schedules/s")).toEqual({ ...before, priority: 1 });
  await page.push("Run now");
  expect((await queue.target.received())[0].headers.a).toBe("secret");
  await queue.counted({ dead: 1 });
  await page.follow("s");
  await page.follow("Search all of them");
  await page.getByRole("cell", { name: "HTTP 410" }).waitFor();
});

test("a schedule that was there already is not announced as created", async () => {
  const queue = await belfry.queue();
  await queue.schedule("s", { cron: "0 9 * * *", timezone: "America/New_York" });
  const page = await open(`/queues/${queue.name}/schedules`);
  await page.push("New schedule");
  await page.enter({ Id: "s", "Cron rule": "0 9 * * *" });
  await page.push("Create");
  await page.shows("The same schedule was there already.");
});

test("an endpoint is set up, tested and changed, and its log is read and replayed", async () => {
  const [queue, own] = [await belfry.queue(undefined, { allowedTargets: ["127.0.0.1"] }), belfry.receiver.target()];
  const page = await open(`/queues/${queue.name}/groups?name=acme`, {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await page.follow("Set it up, or see its log.");
  await page.push("Edit settings…");
  await page.enter({ URL: own.url, "A group's breaker opens after": "5" });
  await page.push("Save");
  await page.push("Send a test");
  await page.shows("The test arrived");
  await page.push("Close");
  await page.push("Edit settings…");
  await page.enter({ "Attempts at once in a group": "2" });
  await page.push("Save");
  await page.shows("2 at once");
  await page.push("Signing secrets…");
  await page.push("Copy");
  await page.shows("Copied.");
  expect([await page.evaluate("navigator.clipboard.readText()")]).toEqual(
    (await read(queue, "/groups/acme/signing-secrets")).secrets,
  );
  await page.push("Close");

  await queue.create({ id: "evt", group: "acme" });
  await page.getByRole("row", { name: /evt in acme.*succeeded/ }).waitFor();
  await page.follow("Replay what arrived");
  await page.push("Replay…");
  await page.push("Replay 1 task");
  expect((await own.received(3)).map(({ id }) => id).slice(1)).toEqual(["evt", "evt"]);
});

test("a key gets a name of its own, and a quota that can be changed", async () => {
  await belfry.admin.send("POST", "/v1/keys", { name: "Taken", queues: ["*"], access: "read" });
  const page = await open("/keys");
  await page.push("New key");
  for (const Name of ["taken", "Admin"]) {
    await page.enter({ Name, Queues: "t-*" });
    await page.push("Create");
    await page.shows(Name === "Admin" ? /^Name: is how the audit trail shows/ : /^Name: belongs to another key/);
  }
  await page.unfold("Expiry and quota");
  await page.enter({ Name: "tenant", "Most unfinished tasks": "1,000", "Most requests and batch items": "50" });
  await page.push("Create");
  await page.shows("It is shown only this once.");
  await page.push("Close");
  await page.shows("1,000 tasks, 50 per 1s");
  await page.push("Limits… tenant");
  await page.enter({ "Most requests and batch items": "", "Expires at, in your time zone": "2090-01-01T09:00" });
  await page.push("Save");
  await page.getByRole("row", { name: /tenant.*1,000 tasks (?!50).*1 Jan 2090, 09:00:00/ }).waitFor();
  await page.shows("Signed in as the admin");
  expect(await page.getByRole("link", { name: "API", exact: true }).evaluate(({ href }) => href)).toBe(
    `${belfry.api.url}/docs`,
  );
});

test("a schedule is described and previewed as it is typed, created, edited and deleted", async () => {
  const queue = await belfry.queue();
  const page = await open(`/queues/${queue.name}/schedules`);
  await page.push("New schedule");
  await page.enter({ Id: "tokyo", "Cron rule": "0 25 * * *" });
  await page.shows(/^Cron rule: /);
  await page.enter({
    "Cron rule": "0 9 * * *",
    "Time zone": "Asia/Tokyo",
    "Payload, as JSON": '{"n":130775545883395173}',
  });
  await page.unfold("Start, end and missed runs");
  await page.enter({ Starts: "2090-01-02 00:00", "Most runs": "3" });
  await page.shows(/^At 09:00/);
  await page.getByRole("row", { name: /2 Jan 2090, 09:00:00.*1 Jan 2090, 19:00:00/ }).waitFor();
  await page.push("Create");
  await page.shows("The schedule is created.");
  await page.shows("4 Jan 2090, 09:00:00");
  expect(await page.locator("tbody tr").count()).toBe(3);

  const before = await read(queue, "/schedules/tokyo");
  await page.push("Edit…");
  expect(await page.field("Starts").inputValue()).toBe("2090-01-02 00:00:00");
  await page.enter({ "Tags, one on each line": "a\nb" });
  await page.push("Save");
  await page.shows("The schedule is saved.");
  const after = await queue.send("GET", "/schedules/tokyo");
  expect([after.body, after.text]).toEqual([
    { ...before, tags: ["a", "b"] },
    expect.stringContaining("130775545883395173"),
  ]);

  await page.push("Edit…");
  await page.enter({ "Cron rule": "0 8 * * *" });
  await queue.schedule("tokyo", { every: "2h" });
  await page.push("Save");
  expect(await page.refusal()).toMatch(/^Somebody has changed this schedule/);
  await page.push("Close");

  await page.follow("Schedules");
  await page.push("New schedule");
  await page.enter({ Id: "tokyo", "Or an interval": "1h" });
  await page.push("Create");
  expect(await page.refusal()).toBe("Id: belongs to another schedule.");
  await page.push("Close");
  await page.follow("tokyo");
  await page.push("Delete…");
  await page.push("Delete the schedule");
  await page.shows("This queue has no schedules.");
});

test("Pause on the Schedules tab pauses one schedule, and nothing there pauses the queue", async () => {
  const queue = await belfry.queue();
  for (const id of ["a", "b"]) await queue.schedule(id, { every: "1h" });
  const page = await open(`/queues/${queue.name}/schedules`);
  await page.push("Pause b");
  await page.button("Resume b").waitFor();
  expect(await page.focusedText()).toBe("Resume b");
  expect(await page.getByRole("button", { name: "Pause" }).allTextContents()).toEqual(["Pause a"]);
  expect([await read(queue), ...(await queue.schedules())].map(({ paused }) => paused)).toEqual([false, false, true]);
});

test("a schedule's missed times are counted and run, and its past runs show newest first", async () => {
  const queue = await belfry.queue(({ headers }) => (headers["belfry-run-at"].startsWith("2025-03-02") ? 410 : 200));
  await queue.schedule("daily", { cron: "0 6 * * *", paused: true });
  const page = await open(`/queues/${queue.name}/schedules/daily`);
  await page.push("Backfill…");
  await page.enter({ From: "2025-03-01T00:00", To: "2025-03-03T00:00" });
  await page.push("Count them");
  await page.push("Create 2 tasks");
  await queue.counted({ succeeded: 1, dead: 1 });
  await page.getByRole("cell", { name: "HTTP 410" }).waitFor();
  await expect
    .poll(() => page.locator("tbody tr").allTextContents(), { timeout: 30_000 })
    .toEqual([expect.stringMatching(/dead2 Mar 2025/), expect.stringMatching(/succeeded1 Mar 2025/)]);
});

test("each group says what holds it, and can be paused and given limits", async () => {
  const queue = await belfry.queue(() => 500, { retry: { delays: ["1h"] } });
  await queue.createAll([
    { id: "first", group: "acme/1" },
    { id: "second", group: "acme/1" },
    { id: "later", group: "zeta", delay: "1h" },
  ]);
  const page = await open(`/queues/${queue.name}/groups`);
  await page.getByRole("row", { name: /acme.*failed, and waits to be tried again.*first/ }).waitFor();
  await page.push("Pause group zeta");
  await page.getByRole("row", { name: /zeta.*It is paused/ }).waitFor();
  await page.follow("acme/1");
  await page.getByRole("link", { name: "second in acme/1" }).waitFor();
  await page.push("Edit settings…");
  await page.enter({ "Attempts at once in a group": "3" });
  await page.push("Save");
  await page.shows("3 at once");
  await queue.target.received(2);
});

test("a key is made, shows only what it may do, and is asked for again once it is revoked", async () => {
  const [mine, theirs] = [await belfry.queue(), await belfry.queue()];
  await mine.create({ id: "a", delay: "1h" });
  const page = await open("/keys");
  await page.push("New key");
  await page.enter({ Name: "reader", Queues: "no spaces" });
  await page.push("Create");
  expect(await page.refusal()).toMatch(/^Queues: must be a queue's name/);
  await page.enter({ Queues: mine.name });
  await page.push("Create");
  const secret = await page.getByRole("dialog").locator("pre").textContent();
  await page.push("Close");

  const reader = await open(`/queues/${mine.name}/tasks/a`, { key: "wrong" });
  await reader.shows("That key is not valid");
  await reader.enter({ "API key": secret });
  await reader.push("Continue");
  await reader.shows("It waits for its time");
  await reader.shows("Signed in as reader, with read access");
  await reader.follow(mine.name);
  await reader.shows("Settings");
  expect(await reader.getByRole("button").allTextContents()).toEqual(["Forget key"]);
  await reader.follow("Queues");
  await reader.getByRole("cell", { name: mine.name }).waitFor();
  expect(
    await reader.getByRole("link", { name: new RegExp(`^(Cluster|Keys|Audit trail|${theirs.name})$`) }).count(),
  ).toBe(0);

  await page.push("Revoke… reader");
  await page.push("Revoke the key");
  await reader.shows("has been revoked");
});
