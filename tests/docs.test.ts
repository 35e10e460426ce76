import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { readSettings } from "@belfry/cli/settings/settings";
import { PROBLEMS } from "@belfry/shared/input";
import { command } from "@belfry/tests/command";
import { QUICK_RETRY, useBelfry } from "@belfry/tests/fixture";
import { ownBelfry } from "@belfry/tests/own-belfry";
import { BELFRY, cleanEnv, ROOT } from "@belfry/tests/processes";
import { until } from "@belfry/tests/until";
import { PGlite } from "@electric-sql/pglite";
import { buildSync } from "esbuild";
import { Redis } from "ioredis";
import { afterAll, expect, onTestFinished, test } from "vitest";

const belfry = useBelfry("standalone");
const withTestClock = useBelfry("standalone", { BELFRY_TEST_CLOCK: "true" });
const db = new PGlite();
afterAll(() => db.close());

const read = (file) => readFileSync(join(ROOT, file), "utf8");

function blocks(file, heading, language) {
  const section = read(file)
    .split(/^#+ /m)
    .find((text) => text.startsWith(heading));
  return [...section.matchAll(/^```(\w+)\n(.*?)^```/gms)]
    .filter(([, kind]) => kind === language)
    .map(([, , code]) => code);
}

/** Runs a block of commands against this test's api and receiver. */
async function shell(code, target, { api } = belfry) {
  const local = code.replaceAll("localhost:8080", api.url).replace(/http:\/\/localhost:9000\/\w+/g, target?.url);
  const asCommand = `belfry() { BELFRY_URL=${api.url} "${process.execPath}" "${BELFRY}" "$@"; }`;
  return (await promisify(execFile)("bash", ["-eo", "pipefail", "-c", `${asCommand}\n${local}`], { env: cleanEnv }))
    .stdout;
}

async function recipe(heading, file = "docs/recipes.md") {
  for (const sql of blocks(file, heading, "sql")) await db.exec(sql.replace("TABLE", "TABLE IF NOT EXISTS"));
  // Inside the project, so that its imports are found.
  const dir = mkdtempSync(join(ROOT, "node_modules/.recipe-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(join(dir, "recipe.mjs"), blocks(file, heading, "js")[0].replace("@belfry/client", "./client.mjs"));
  buildSync({
    entryPoints: [join(ROOT, "packages/client/src/index.ts")],
    bundle: true,
    format: "esm",
    outfile: join(dir, "client.mjs"),
  });
  return import(join(dir, "recipe.mjs"));
}

test("the README's curl schedules a task that arrives", async () => {
  const target = belfry.receiver.target();
  await shell(
    blocks("README.md", "Belfry", "sh").find((code) => code.startsWith("curl")),
    target,
  );
  expect(JSON.parse((await target.received())[0].body)).toEqual({ orderId: 42 });
  await belfry.api.queue("orders").reaches("order-42", "succeeded");
});

test("the first task's page can be followed from top to bottom", async () => {
  const [queue, target] = [belfry.api.queue("welcome"), belfry.receiver.target()];
  const [schedule, look, configure, change, fail, redrive] = ["Schedule a task", "Move it", "See a failure"].flatMap(
    (heading) => blocks("docs/first-task.md", heading, "sh"),
  );
  await shell(schedule, target);
  await queue.reaches("user-7", "succeeded");
  expect(await shell(look.replace("scripts/", ""))).toMatch(/^state +succeeded$/m);
  await shell(configure + change, target);
  await queue.reaches("user-8", "cancelled");
  target.answer = () => 500;
  await shell(fail);
  await queue.reaches("user-9", "dead");
  target.answer = () => 200;
  await shell(redrive);
  await queue.reaches("user-9", "succeeded");
});

test("the order timeout is cancelled, and last night's failures are replayed", async () => {
  const queue = belfry.api.queue("timeouts");
  const [schedule, cancel] = blocks("docs/recipes.md", "An order timeout", "sh");
  await shell(
    schedule,
    belfry.receiver.target(({ attempt }) => (attempt === 1 ? 410 : 200)),
  );
  expect((await queue.get("order-42")).body.state).toBe("scheduled");
  expect(JSON.parse(await shell(cancel)).state).toBe("cancelled");

  await queue.create({ id: "failed" });
  const { finishedAt } = await queue.reaches("failed", "dead");
  await until(() => Date.now() > Date.parse(finishedAt) + 1000);
  expect(await shell(blocks("docs/recipes.md", "Replaying", "sh")[0])).toBe('{"count":1,"hasMore":false}'.repeat(2));
  expect((await queue.get("failed")).body).toMatchObject({ state: "scheduled", attempts: 0 });
});

test("the debounce delivers only the last revision", async () => {
  const target = belfry.receiver.target();
  await shell(blocks("docs/recipes.md", "A debounce", "sh")[0], target);
  await belfry.api.queue("reindex").reaches("document-7", "succeeded");
  expect(target.deliveries.map(({ body }) => JSON.parse(body))).toEqual([{ revision: 3 }]);
});

test("the recipes of flow control and the examples of schedules are accepted", async () => {
  async function run(file, heading) {
    const replies = [];
    for (const code of blocks(file, heading, "sh"))
      replies.push(JSON.parse(await shell(code, belfry.receiver.target())));
    return replies;
  }
  expect(await run("docs/queues.md", "Queues")).toMatchObject([{ retention: "7d" }]);
  expect(await run("docs/recipes.md", "A flaky partner")).toMatchObject([{ breaker: { failures: 10 } }]);
  expect(await run("docs/recipes.md", "A morning burst")).toMatchObject([{ spread: "30m" }]);
  expect(await run("docs/groups.md", "Ordered webhooks")).toMatchObject([
    { created: 3 },
    { id: "review", group: "acme" },
  ]);
  expect(await run("docs/groups.md", "A fair share")).toMatchObject([
    { perGroup: { concurrency: 5 } },
    { concurrency: 25 },
  ]);
  const [schedule, { next }] = await run("docs/schedules.md", "Schedules");
  expect([schedule.nextRunAt, ...next]).toEqual(
    [/T0[78]:00:00/, /T08:00:00/, /T08:00:00/, /T08:00:00/].map((time) => expect.stringMatching(time)),
  );
});

test("the idempotent receiver does its work once, through a failure, a repeat and a forgery", async () => {
  const { receiver } = await recipe("An idempotent receiver");
  const queue = await belfry.queue(undefined, { retry: QUICK_RETRY });
  await db.exec("CREATE TABLE work (n int)");
  const requests = [];
  const server = createServer(
    receiver((await queue.secrets())[0], db, async (tx, { n } = { n: 0 }) => {
      await tx.query("INSERT INTO work VALUES ($1)", [n]);
      if (requests.length === 1) throw new Error("the first try fails");
    }),
  ).on("request", (request) => requests.push(request));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/`;

  await queue.create({ id: "a", target: { url }, payload: { n: 1 } });
  expect((await queue.reaches("a", "succeeded")).attempts).toBe(2);
  const headers = Object.entries(requests[1].headers).filter(([name]) => name.startsWith("webhook-"));
  const resend = async (body) => (await fetch(url, { method: "POST", headers, body })).status;
  expect([await resend('{"n":1}'), await resend('{"n":2}')]).toEqual([200, 401]);
  await queue.create({ id: "empty", target: { url } });
  await queue.reaches("empty", "succeeded");
  expect((await db.query("SELECT n FROM work")).rows).toEqual([{ n: 1 }, { n: 0 }]);
});

test("the client's receiver handles a task once, through a failure and a repeat", async () => {
  const { receiver } = await recipe("Receiving", "docs/client.md");
  const [queue, redis] = [
    await belfry.queue(undefined, { retry: QUICK_RETRY }),
    new Redis(belfry.env.BELFRY_REDIS_URL),
  ];
  const [handled, requests] = [[], []];
  const handle = (payload) =>
    handled.push(payload) === 1 ? Promise.reject(new Error("the first try fails")) : undefined;
  const server = createServer(receiver((await queue.secrets())[0], redis, handle)).on("request", (request) =>
    requests.push(request),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => [redis.disconnect(), server.close().closeAllConnections()]);
  const url = `http://127.0.0.1:${server.address().port}/`;
  await queue.create({ id: "a", target: { url }, payload: 1 });
  await queue.reaches("a", "succeeded");
  const headers = Object.entries(requests[1].headers).filter(([name]) => name.startsWith("webhook-"));
  expect([(await fetch(url, { method: "POST", headers, body: "1" })).status, handled]).toEqual([200, [1, 1]]);
  await queue.create({ id: "empty", target: { url }, retry: { maxAttempts: 1 } });
  await queue.counted({ succeeded: 2 });
});

test("the pull queue's consumer reports a result, and the other examples of open attempts are accepted", async () => {
  const page = "docs/open-attempts.md";
  const [queue, stop, pages] = [belfry.api.queue("exports"), new AbortController(), []];
  await shell(blocks(page, "A pull queue", "sh")[0]);
  const working = (await recipe("A pull queue", page)).consume(belfry.api.url, (n) => pages.push(n), stop.signal);
  expect([(await queue.reaches("march", "succeeded")).result, pages]).toEqual([{ pages: 3 }, [1, 2, 3]]);
  stop.abort();
  await working;

  await queue.create({ id: "april" });
  expect(JSON.parse(await shell(blocks(page, "Taking by hand", "sh")[0])).items).toMatchObject([{ id: "april" }]);
  const pushed = await shell(blocks(page, "An answer of 202", "sh")[0], belfry.receiver.target());
  expect(JSON.parse(pushed).lease).toBe("5m");
});

test("the file for apply and the OAuth2 target are accepted", async () => {
  const [file] = blocks("docs/command-line.md", "Queues and schedules from", "yaml");
  const { stdout } = await command(["apply", "-f", "-"], { BELFRY_URL: belfry.api.url, BILLING_TOKEN: "t" }, file);
  expect(stdout).toContain("2 changes made");
  expect(JSON.parse(await shell(blocks("docs/credentials.md", "OAuth2", "sh")[0])).target.oauth2.clientSecret).toBe(
    "********",
  );
});

test("the test clock's example has delivered when it ends", async () => {
  const target = belfry.receiver.target();
  await shell(blocks("docs/testing.md", "Testing", "sh")[1], target, withTestClock);
  expect(target.deliveries).toHaveLength(1);
});

test("the examples of the command line's page run", async () => {
  const target = belfry.receiver.target();
  await shell(blocks("docs/command-line.md", "The command line", "sh")[0], target);
  for (const heading of ["Import\n", "Export"]) await shell(blocks("docs/import-export.md", heading, "sh")[0], target);
  await shell(blocks("docs/schedules.md", "Rules from other", "sh")[0]);
  expect(await shell(blocks("docs/schedules.md", "Backfill", "sh")[0])).toMatch(/^1 /);
  await shell(blocks("docs/audit.md", "The audit trail", "sh")[0]);
  const copy = belfry.api.queue("billing-copy");
  expect((await copy.get("0042")).body).toMatchObject({
    runAt: "2031-03-04T08:00:00.000Z",
    payload: { customer: "Acme" },
  });
  expect([(await copy.list()).length, (await copy.schedules()).length]).toEqual([2, 1]);
});

test("the outbox relays each task once, and keeps a refused one with its reason", async () => {
  const { relay } = await recipe("An outbox");
  const queue = await belfry.queue();
  const good = JSON.stringify({ id: "a", runAt: new Date().toISOString() });
  // The second round is a relay that died before it had deleted its row.
  for (const tasks of [[good, '{"id": "b", "runAt": "soon"}'], [good], []]) {
    for (const task of tasks) await db.query("INSERT INTO outbox (task) VALUES ($1)", [task]);
    await relay(db, `${belfry.api.url}/v1/queues/${queue.name}`);
  }
  await queue.counted({ succeeded: 1, scheduled: 0 });
  expect(queue.target.deliveries).toHaveLength(1);
  expect((await db.query("SELECT error FROM outbox")).rows).toEqual([
    { error: expect.stringMatching(/^runAt: "soon"/) },
  ]);
});

test("the outbox passes a malformed row, and keeps one that meets a full queue or a missing key", async () => {
  const { relay } = await recipe("An outbox");
  const { api } = await ownBelfry({ BELFRY_ADMIN_KEY: "k".repeat(32) });
  const queue = api.as("k".repeat(32)).queue("q");
  await queue.configure({ pull: true, maxTasks: 1 });
  await db.exec("DELETE FROM outbox");
  for (const task of ['{"id": "cut', '{"id": "a"}', '{"id": "b"}'])
    await db.query("INSERT INTO outbox (task) VALUES ($1)", [task]);
  const run = (key?) => relay(db, `${api.url}/v1/queues/q`, key);
  await expect(run()).rejects.toThrow("unauthorized");
  await expect(run("k".repeat(32))).rejects.toThrow("queue_full");
  await queue.configure({ pull: true });
  await run("k".repeat(32));
  expect((await queue.counts()).scheduled).toBe(2);
  expect((await db.query("SELECT task FROM outbox")).rows).toEqual([{ task: '{"id": "cut' }]);
});

test("a task that the outbox relays after its order was paid does not come back", async () => {
  const { relay } = await recipe("An outbox");
  await shell(blocks("docs/recipes.md", "An outbox", "sh")[0]);
  const task = { id: "order-43", runAt: new Date().toISOString(), target: { url: belfry.receiver.target().url } };
  await db.query("INSERT INTO outbox (task) VALUES ($1)", [JSON.stringify(task)]);
  await relay(db, `${belfry.api.url}/v1/queues/timeouts`);
  expect((await belfry.api.queue("timeouts").get(task.id)).body.state).toBe("cancelled");
  expect((await db.query("SELECT task FROM outbox WHERE error IS NULL")).rows).toEqual([]);
});

test("the docs name every error code and setting", () => {
  expect(Object.keys(PROBLEMS).filter((code) => !read("docs/api.md").includes(`\`${code}\``))).toEqual([]);
  const names = new Set();
  readSettings(new Proxy({}, { get: (_, name) => void names.add(name) }));
  // A row may shorten its later names to their endings.
  const rows = read("docs/configuration.md")
    .split("\n")
    .map((row) => [...row.matchAll(/`(\w+)`/g)].map(([, name]) => name));
  const isNamed = (name) =>
    rows.some(
      (row) =>
        row.includes(name) ||
        row.some((end) => end[0] === "_" && name.endsWith(end) && row[0].startsWith(name.slice(0, -end.length))),
    );
  expect(names.size).toBeGreaterThan(20);
  expect([...names].filter((name) => name.startsWith("BELFRY_") && !isNamed(name))).toEqual([]);
});

test("the root package has every dependency of the workspace, at the same version", () => {
  const dependencies = (dir) =>
    Object.entries(JSON.parse(read(`${dir}/package.json`)).dependencies).filter(
      ([name]) => !name.startsWith("@belfry/"),
    );
  const dirs = ["packages", "services"].flatMap((parent) =>
    readdirSync(join(ROOT, parent)).map((name) => `${parent}/${name}`),
  );
  expect(new Set(dirs.flatMap(dependencies).map(String))).toEqual(new Set(dependencies(".").map(String)));
});
