import { command } from "@belfry/tests/command";
import { useBelfry } from "@belfry/tests/fixture";
import { newNamespace } from "@belfry/tests/namespace";
import { range, until } from "@belfry/tests/until";
import { Queue as BullQueue } from "bullmq";
import { Queue as BullQueue5 } from "bullmq5";
import { Redis } from "ioredis";
import { expect, inject, onTestFinished, test } from "vitest";

const belfry = useBelfry("standalone");
const run = (args, input?) => command(args, { BELFRY_URL: belfry.api.url }, input);

test("an import stores the good rows, names the bad ones, and can be run again", async () => {
  const queue = await belfry.queue();
  const csv = [
    "Run At,user",
    ...range(2500).map((n) => `2090-01-01 09:00,${n}`),
    "someday,x",
    "1999-01-01 09:00,y",
  ].join("\n");
  const load = (...more) => run(["import", "-", "-q", queue.name, "--timezone", "Asia/Tokyo", "--json", ...more], csv);
  const dry = await load("--dry-run");
  expect([dry.exit, dry.json.failed, (await queue.counts()).scheduled]).toEqual([1, 2, 0]);
  const first = await load();
  expect([first.exit, first.json]).toEqual([1, { rows: 2502, imported: 2500, alreadyThere: 0, failed: 2 }]);
  for (const { stderr } of [dry, first])
    expect(stderr).toMatch(/line 2502: runAt: "someday".*\nline 2503: runAt: is before/);
  expect((await load()).json).toMatchObject({ imported: 0, alreadyThere: 2500 });
  expect((await queue.list("limit=1000"))[0]).toMatchObject({
    runAt: "2090-01-01T00:00:00.000Z",
    payload: { user: expect.any(String) },
  });
});

test("failures are named in the file's order, whether the command or the api finds them", async () => {
  const queue = await belfry.queue();
  const bad = {
    3: '{"runAt":"1999-01-01T00:00Z"}',
    5: "7",
    1200: '{"delay":"soon"}',
    1201: "7",
    4100: '{"dely":"1h"}',
  };
  const lines = range(4200).map((n) => bad[n + 1] ?? '{"delay":"1d"}');
  for (const more of [["--dry-run"], []]) {
    const { stderr } = await run(["import", "-q", queue.name, ...more], lines.join("\n"));
    expect(stderr.match(/(?<=^line )\d+/gm)).toEqual(Object.keys(bad));
  }
});

test("a dry run says what the real one does, and stores nothing", async () => {
  const [queue, url] = [belfry.api.queue("rehearsed"), belfry.receiver.target().url];
  const load = (rows, ...more) =>
    run(
      ["import", "-q", queue.name, "--url", url, "--json", ...more],
      rows.map((row) => JSON.stringify(row)).join("\n"),
    );
  const stored = [
    { id: "same", delay: "1d" },
    { id: "taken", delay: "1d" },
    { id: "rule", every: "1h" },
  ];
  await load(stored, "--dry-run");
  expect((await queue.send("GET", "")).status).toBe(404);
  await load(stored);
  const rows = [
    ...[stored[0], { id: "taken", delay: "2d" }, { id: "rule", every: "2h" }],
    ...[
      { id: "twice", delay: "1d" },
      { id: "twice", delay: "24h" },
      { id: "twice", delay: "1d", payload: 1 },
    ],
    ...[
      { id: "new", every: "1h" },
      { id: "new", every: "2h" },
    ],
    { id: "guarded", delay: "1d", url: "http://169.254.0.9/" },
  ];
  const dry = await load(rows, "--dry-run");
  expect([dry.json, (await queue.counts()).scheduled, (await queue.schedules()).length]).toEqual([
    { rows: 9, imported: 2, alreadyThere: 2, failed: 5 },
    2,
    1,
  ]);
  expect(await load(rows)).toEqual(dry);
});

test("a rule that another scheduler reads differently is pointed out, once", async () => {
  const rows = [{ id: "a" }, { id: "b" }, { id: "c", dialect: "quartz" }];
  const file = JSON.stringify(rows.map((row) => ({ ...row, cron: "0 0 9 ? * 2" })));
  const { stderr } = await run(["import", "-q", (await belfry.queue()).name], file);
  expect(stderr).toMatch(/^Warning for line 1, item 1: Quartz .*Monday.*\n$/);
});

test("rows in the past are pointed out", async () => {
  const { stderr } = await run(
    ["import", "-q", (await belfry.queue()).name, "--dry-run"],
    "runAt\n2021-01-01T00:00Z\n1700000000\n2090-01-01T00:00Z\n",
  );
  expect(stderr).toContain("due at once: 2.");
});

test("a file with no time column fires nothing", async () => {
  const queue = await belfry.queue();
  expect((await run(["import", "-q", queue.name], "id,when\na,2090-01-01T00:00Z\n")).exit).toBe(2);
  expect((await run(["import", "-q", queue.name], '[{"id":"a","when":"2090-01-01T00:00Z"}]')).exit).toBe(1);
  expect(await queue.list()).toEqual([]);
});

test("an export, imported, gives the same waiting tasks and schedules", async () => {
  const [from, to] = [await belfry.queue(), await belfry.queue()];
  const target = { url: from.target.url, method: "PUT", headers: { Authorization: "secret" } };
  await from.send("POST", "/pause");
  await from.create('{"id":"007","delay":"1d","payload":{"n":130775545883395173,"s":"\\u0000é😀\ufffd"}}');
  await from.createAll([
    { id: "none", delay: "1d" },
    { id: "null", delay: "1d", payload: null },
    { id: "empty", delay: "1d", body: "" },
    {
      id: " all ",
      delay: "2d",
      body: "a\r\nb",
      contentType: "text/csv",
      tags: ["x,y"],
      target,
      retry: { delays: ["1m"] },
      timeout: "5s",
      expiresAfter: "1h",
    },
  ]);
  await from.create({ id: "elsewhere", delay: "3d", target: { url: `${from.target.url}?other` } });
  await from.schedule("cron", {
    cron: "0 9 * * *",
    timezone: "Asia/Tokyo",
    maxRuns: 5,
    misfire: "all",
    overlap: "skip",
    payload: [1],
    tags: ["t"],
  });
  await from.schedule("every", { every: "7h" });
  await from.schedule("rrule", { rrule: "FREQ=WEEKLY;INTERVAL=2;BYHOUR=9;COUNT=4" });
  await from.schedule("paused", { cron: "@daily", paused: true });
  await from.send("POST", "/schedules/cron/trigger");

  const exported = await run(["export", "-q", from.name]);
  expect(exported.stdout).not.toMatch(/secret|belfry:/);
  expect(exported.stderr).toMatch(/tasks: 6. Schedules: 4.*masked/s);
  expect(await run(["import", "-q", to.name], exported.stdout)).toMatchObject({
    exit: 1,
    stderr: expect.stringMatching(/Authorization was masked/),
  });
  expect((await run(["import", "-q", to.name, "--header", "Authorization: secret"], exported.stdout)).exit).toBe(0);

  const essence = ({
    queue: _queue,
    createdAt: _created,
    version: _version,
    webhookId: _id,
    lastRunAt: _last,
    lastTaskId: _task,
    startAt: _start,
    ...rest
  }) => rest;
  expect((await to.list()).map(essence)).toEqual(
    (await from.list()).filter(({ scheduleId }) => !scheduleId).map(essence),
  );
  expect((await to.schedules()).map(essence)).toEqual((await from.schedules()).map(essence));
  expect((await to.get("007")).text).toContain("130775545883395173");

  await to.schedule("cron", { cron: "@hourly" });
  expect((await run(["import", "-q", to.name, "--header", "Authorization: secret"], exported.stdout)).stderr).toMatch(
    /a different schedule has the id cron/,
  );
  expect((await to.schedules())[0].cron).toBe("@hourly");
});

test.each(["jsonl", "csv"])("an export in %s, imported, keeps each group's line", async (format) => {
  const [from, to] = [await belfry.queue(), await belfry.queue()];
  const runAt = "2090-01-01T00:00:00.000Z";
  await from.createAll([
    ...range(3500).map((n) => ({ id: 9999 - n, group: "007", runAt })),
    { id: "1", group: "=x", runAt },
    { id: "1", runAt },
  ]);
  const { stdout } = await run(["export", "-q", from.name, "--format", format]);
  expect((await run(["import", "-q", to.name, "--json"], stdout)).json).toMatchObject({ rows: 3502, imported: 3502 });
  const listed = async (queue, query) =>
    (await queue.list(`${query}&limit=1000`)).map(({ id, group, payload }) => [id, group, payload]);
  for (const query of ["group=007", "ids=1"]) expect(await listed(to, query)).toEqual(await listed(from, query));
});

test.each([["id,delay,group\n1,1h,a"], ['{"id":1,"delay":"1h","group":"a"}']])(
  "a group beside no payload is part of the payload, unless --groups says otherwise: %s",
  async (text) => {
    const queue = await belfry.queue();
    expect((await run(["import", "-q", queue.name], text)).stderr).toContain("--groups");
    await run(["import", "-q", queue.name, "--groups"], text);
    expect((await queue.list("ids=1")).map(({ group, payload }) => [group, payload])).toEqual([
      [undefined, { group: "a" }],
      ["a", undefined],
    ]);
  },
);

test("a schedule that has run out is refused by a dry run too, and is not exported though it is paused", async () => {
  const queue = await belfry.queue();
  const spent = '{"id":"a","every":"1s","endAt":"2020-01-01T00:00Z"}';
  for (const more of [["--dry-run"], []])
    expect((await run(["import", "-q", queue.name, ...more], spent)).stderr).toMatch(/line 1: endAt: .*never fire/);

  const at = new Date(1000 * Math.ceil(Date.now() / 1000 + 3)).toISOString();
  const rules = {
    ended: { every: "1s", endAt: at },
    counted: { rrule: "FREQ=DAILY;COUNT=1", startAt: at },
    left: { rrule: "FREQ=DAILY;COUNT=2", startAt: at },
  };
  for (const [id, rule] of Object.entries(rules))
    expect((await queue.schedule(id, { ...rule, paused: true })).status).toBe(201);
  await until(() => Date.now() > Date.parse(at));
  expect(JSON.parse((await run(["export", "-q", queue.name])).stdout).id).toBe("left");
  expect((await run(["schedules", "list", "-q", queue.name])).stdout).toMatch(/^ended .* ended$/m);
});

test("an import that is stopped early accounts for every row that it read", async () => {
  const queue = await belfry.queue(undefined, { maxTasks: 10 });
  const { exit, stderr } = await run(
    ["import", "-q", queue.name],
    ["delay,n", ...range(30).map((n) => `1d,${n}`)].join("\n"),
  );
  expect([exit, stderr]).toEqual([
    1,
    expect.stringContaining("Of 30 read: 10 imported, 0 already there, 0 failed, 20 not confirmed."),
  ]);
});

test("the cells of a CSV export stay text in a spreadsheet, and import as they were", async () => {
  const [from, to] = [await belfry.queue(), await belfry.queue()];
  const ids = ["=1+1", "+1", "-1", "@x", "007", "1e5", "3/4", "'quoted", " =x", "a;=b"];
  await from.createAll(ids.map((id, n) => ({ id, delay: `${n + 1}h`, payload: -n - 1 })));
  const { stdout } = await run(["export", "-q", from.name, "--format", "csv"]);
  expect(
    stdout
      .trim()
      .split("\n")
      .slice(1)
      .map((line) => line.split(",")[0]),
  ).toEqual([...ids.slice(0, -1).map((id) => `'${id}`), '"a;=b"']);
  await run(["import", "-q", to.name], stdout);
  expect((await to.list()).map(({ id, payload }) => [id, payload])).toEqual(ids.map((id, n) => [id, -n - 1]));
});

test("a queue that BullMQ wrote is copied and left untouched, and what has no equivalent is listed", async () => {
  const [redisUrl, prefix] = [inject("servers").BELFRY_REDIS_URL, newNamespace()];
  const connection = new Redis(redisUrl, { maxRetriesPerRequest: null });
  const source = new BullQueue("emails", { connection, prefix });
  onTestFinished(() => source.close().then(() => connection.disconnect()));
  const later = await source.add(
    "remind",
    { user: 7 },
    { jobId: "later", delay: 86_400_000, attempts: 4, backoff: { type: "exponential", delay: 3000 } },
  );
  await source.add("urgent", { user: 8 }, { jobId: "urgent", priority: 1 });
  await source.addBulk(range(1200).map((n) => ({ name: "welcome", data: { n } })));
  const endDate = new Date("2090-01-01T00:00Z");
  await source.upsertJobScheduler(
    "digest",
    { pattern: "0 9 * * 1", tz: "Europe/Berlin", limit: 10, endDate },
    { name: "digest", data: { all: true } },
  );
  await source.upsertJobScheduler("sweep", { every: 3_600_000, startDate: Date.now() + 60_000 });
  // Its first run is due at once, and is its last.
  await source.upsertJobScheduler("spent", { every: 3_600_000, limit: 1 }, { name: "spent", data: { last: true } });
  // A read can change the order in which Redis dumps a hash.
  const contentOf = async (key) =>
    (await connection.type(key)) === "hash" ? connection.hgetall(key) : connection.dumpBuffer(key);
  const dump = async () => Promise.all((await connection.keys(`${prefix}:*`)).sort().map(contentOf));
  const before = await dump();

  const queue = await belfry.queue();
  const copy = () =>
    run([
      "import",
      "--from-bullmq",
      redisUrl,
      "--prefix",
      prefix,
      "--source-queue",
      "emails",
      "-q",
      queue.name,
      "--json",
    ]);
  const { exit, json, stderr } = await copy();
  expect([exit, json.imported], stderr).toEqual([0, 1205]);
  expect(Object.keys(json.noEquivalent).join()).toMatch(
    /^a job scheduler that has reached its limit, which is not copied$/,
  );
  expect(await dump()).toEqual(before);
  await queue.counted({ succeeded: 1202, scheduled: 1 });
  expect((await queue.get("later")).body).toMatchObject({
    runAt: new Date(later.timestamp + 86_400_000).toISOString(),
    payload: { user: 7 },
    tags: ["name:remind"],
    retry: { maxAttempts: 4, initialDelay: "3000ms", factor: 2 },
  });
  // In BullMQ, a job with no priority goes before every job that has one.
  const priorityOf = async (id) => (await queue.get(id)).body.priority ?? 3;
  expect(await priorityOf("later")).toBeLessThan(await priorityOf("urgent"));
  const next = Object.fromEntries(
    (await source.getJobSchedulers()).map(({ key, next }) => [key, new Date(next).toISOString()]),
  );
  expect(await queue.schedules()).toMatchObject([
    {
      id: "digest",
      nextRunAt: next.digest,
      timezone: "Europe/Berlin",
      maxRuns: 10,
      endAt: endDate.toISOString(),
      payload: { all: true },
    },
    { id: "sweep", nextRunAt: next.sweep },
  ]);
  expect((await copy()).json).toMatchObject({ imported: 0, alreadyThere: 1205 });
});

test("a repeatable job of BullMQ 5 is refused with the remedy, and its next run is copied with its data", async () => {
  const [redisUrl, prefix, queue] = [inject("servers").BELFRY_REDIS_URL, newNamespace(), await belfry.queue()];
  const source = new BullQueue5(queue.name, { connection: { url: redisUrl }, prefix });
  onTestFinished(() => source.close());
  await source.add("report", { user: 7 }, { repeat: { pattern: "0 9 1 1 *" } });
  const { exit, stderr } = await run(["import", "--from-bullmq", redisUrl, "--prefix", prefix, "-q", queue.name]);
  expect([exit, stderr]).toEqual([1, expect.stringContaining("make it a job scheduler first")]);
  expect(await queue.schedules()).toEqual([]);
  const [{ next }] = await source.getRepeatableJobs();
  expect(await queue.list()).toMatchObject([{ runAt: new Date(next).toISOString(), payload: { user: 7 } }]);
});
