import { command } from "@belfry/tests/command";
import { useBelfry } from "@belfry/tests/fixture";
import { newNamespace } from "@belfry/tests/namespace";
import { range, until } from "@belfry/tests/until";
import { Queue as BullQueue, Worker } from "bullmq";
import { Redis } from "ioredis";
import { expect, inject, onTestFinished, test } from "vitest";

const belfry = useBelfry("standalone");
const run = (args, input?) => command(args, { BELFRY_URL: belfry.api.url }, input);

test.each([
  ["windows-1251", "\xc8\xe2\xe0\xed", "Иван"],
  ["windows-1250", "\xa3ukasz", "Łukasz"],
])("a file in %s stores nothing garbled, and is read once its encoding is named", async (encoding, bytes, name) => {
  const queue = await belfry.queue();
  const file = Buffer.from(`id,delay,name\r\na,1h,${bytes}\r\n`, "latin1");
  const { exit, stderr } = await run(["import", "-q", queue.name], file);
  expect([exit, stderr, await queue.list()]).toEqual([2, expect.stringMatching(/line 2.*--encoding windows-1252/), []]);
  await run(["import", "-q", queue.name, "--encoding", encoding], file);
  expect((await queue.get("a")).body.payload).toEqual({ name });
});

test("apply keeps a date in a payload as its text, and reads lines that end in CR", async () => {
  const { url } = belfry.receiver.target();
  const lines = [
    "%YAML 1.1",
    "---",
    "queues:",
    "  dates:",
    `    target: {url: "${url}"}`,
    "    schedules:",
    "      s:",
  ];
  const schedule = ["every: 1h", "payload: {day: 2031-03-04, at: !!timestamp 2031-03-04T09:00:00+01:00}"];
  const file = [...lines, ...schedule.map((line) => `        ${line}`)].join("\r");
  expect(await run(["apply", "-f", "-"], file)).toMatchObject({ exit: 0 });
  expect((await belfry.api.queue("dates").schedules())[0].payload).toEqual({
    day: "2031-03-04",
    at: "2031-03-04T09:00:00+01:00",
  });
});

test.each([
  ["queues:\n\u00a0\u00a0q: {}\n", /line 2: .*no-break.*U\+00A0/],
  [Buffer.from("queues:\n  q: {}\n# caf\xe9\n", "latin1"), /line 3.*--encoding windows-1252/],
])("apply names what is wrong with %j", async (file, message) =>
  expect(await run(["apply", "-f", "-"], file)).toMatchObject({ exit: 2, stderr: expect.stringMatching(message) }),
);

function bullQueue(name) {
  const [redisUrl, prefix] = [inject("servers").BELFRY_REDIS_URL, newNamespace()];
  const connection = new Redis(redisUrl, { maxRetriesPerRequest: null });
  const source = new BullQueue(name, { connection, prefix });
  onTestFinished(() => source.close().then(() => connection.disconnect()));
  const args = ["import", "--from-bullmq", redisUrl, "--prefix", prefix, "-q", name];
  return { source, options: { connection, prefix }, copy: (...more) => run([...args, ...more]) };
}

test("a paused BullMQ queue arrives paused and limited, with its jobs in order and one attempt each", async () => {
  const [queue, target] = [belfry.api.queue("mails"), belfry.receiver.target()];
  const { source, copy } = bullQueue(queue.name);
  await source.addBulk(range(600).map((n) => ({ name: "mail", data: n })));
  await source.setGlobalConcurrency(3);
  await source.pause();
  expect((await copy("--url", target.url)).exit).toBe(0);
  expect((await queue.send("GET", "")).body).toMatchObject({ paused: true, concurrency: 3 });
  const tasks = await queue.list("state=scheduled&limit=1000");
  expect(tasks.map(({ payload }) => payload)).toEqual(range(600));
  expect([new Set(tasks.map(({ runAt }) => runAt)).size, tasks[0].retry]).toEqual([600, { maxAttempts: 1 }]);
});

test("a queue that exists takes the limits of BullMQ's that it lacks, and keeps its own", async () => {
  const queue = await belfry.queue();
  await queue.configure({ rate: { limit: 7, per: "1s" } }, "PATCH");
  const { source, copy } = bullQueue(queue.name);
  await source.add("mail", 1, { delay: 3_600_000 });
  await source.setGlobalConcurrency(3);
  expect((await copy()).exit).toBe(0);
  expect((await queue.send("GET", "")).body).toMatchObject({ concurrency: 3, rate: { limit: 7 } });
});

test("a job that is active, and a pattern whose zone is unknown, are named and fail the import", async () => {
  const queue = await belfry.queue();
  const { source, options, copy } = bullQueue(queue.name);
  const timestamp = Date.now();
  await source.addBulk(["busy", "second", "third"].map((jobId) => ({ name: "mail", opts: { jobId, timestamp } })));
  await source.upsertJobScheduler("yearly", { pattern: "0 9 1 7 *" });
  const worker = new Worker(queue.name, null, options);
  onTestFinished(() => worker.close(true));
  const job = await until(() => worker.getNextJob("token"));
  const { exit, stderr } = await copy();
  expect([exit, stderr]).toEqual([1, expect.stringMatching(/yearly: .*--timezone\njob busy: it is active/)]);
  await job.moveToWait("token");
  expect((await copy("--timezone", "UTC")).stdout).toContain("2 imported, 2 already there, 0 failed");
});
