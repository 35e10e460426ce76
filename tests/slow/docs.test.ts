import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { readSettings } from "@belfry/cli/settings/settings";
import { PROBLEMS } from "@belfry/shared/input";
import { command } from "@belfry/tests/command";
import { QUICK_RETRY, useBelfry } from "@belfry/tests/fixture";
import { blocks, read, recipe, settingsIn, shellOn } from "@belfry/tests/manual";
import { ROOT } from "@belfry/tests/processes";
import { until } from "@belfry/tests/until";
import { Redis } from "ioredis";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";

const belfry = useBelfry("standalone");
const { BELFRY_TEST_CLOCK } = settingsIn(blocks("docs/guides/testing.md", "Testing", "sh")[0]);
const withTestClock = useBelfry("standalone", { BELFRY_TEST_CLOCK });
const shell = (code, target?) => shellOn(belfry, code, target);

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
    (heading) => blocks("docs/start/first-task.md", heading, "sh"),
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
  const [schedule, cancel] = blocks("docs/start/recipes.md", "An order timeout", "sh");
  await shell(
    schedule,
    belfry.receiver.target(({ attempt }) => (attempt === 1 ? 410 : 200)),
  );
  expect((await queue.get("order-42")).body.state).toBe("scheduled");
  expect(JSON.parse(await shell(cancel)).state).toBe("cancelled");

  await queue.create({ id: "failed" });
  const { finishedAt } = await queue.reaches("failed", "dead");
  await until(() => Date.now() > Date.parse(finishedAt) + 1000);
  expect(await shell(blocks("docs/start/recipes.md", "Replaying", "sh")[0])).toBe(
    '{"count":1,"hasMore":false}'.repeat(2),
  );
  expect((await queue.get("failed")).body).toMatchObject({ state: "scheduled", attempts: 0 });
});

test("the debounce delivers only the last revision", async () => {
  const target = belfry.receiver.target();
  await shell(blocks("docs/start/recipes.md", "A debounce", "sh")[0], target);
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
  expect(await run("docs/reference/queues.md", "Queues")).toMatchObject([{ retention: "7d" }]);
  expect(await run("docs/start/recipes.md", "A flaky partner")).toMatchObject([{ breaker: { failures: 10 } }]);
  expect(await run("docs/start/recipes.md", "A morning burst")).toMatchObject([{ spread: "30m" }]);
  expect(await run("docs/start/recipes.md", "A password reset")).toMatchObject([{ priority: 1 }]);
  expect(await run("docs/guides/groups.md", "Ordered webhooks")).toMatchObject([
    { created: 3 },
    { id: "review", group: "acme" },
  ]);
  expect(await run("docs/guides/groups.md", "A fair share")).toMatchObject([
    { perGroup: { concurrency: 5 } },
    { concurrency: 25 },
  ]);
  const [schedule, { next }] = await run("docs/reference/schedules.md", "Schedules");
  expect([schedule.nextRunAt, ...next]).toEqual(
    [/T0[78]:00:00/, /T08:00:00/, /T08:00:00/, /T08:00:00/].map((time) => expect.stringMatching(time)),
  );
});

test("a reminder has its zone, a report waits for its rows, and a comment for its digest", async () => {
  const target = belfry.receiver.target();
  const run = (heading) => shell(blocks("docs/start/recipes.md", heading, "sh")[0], target);
  expect(await run("No reminders at night")).toContain('"hours":{"timezone":"Asia/Tokyo"}');
  expect(await run("A report after an import")).toContain('"exact":true');
  expect((await target.received(3))[2]).toMatchObject({ id: "report", headers: { "belfry-after-failed": "0" } });
  expect(await run("One mail for ten comments")).toContain('"waitingOn":"bundle"');
});

test("the guide to webhooks goes from a sign-up to a replay after an outage", async () => {
  const [queue, target] = [belfry.api.queue("events"), belfry.receiver.target()];
  const step = (heading, at = 0) => shell(blocks("docs/guides/webhooks.md", heading, "sh")[at], target);
  const ofCustomer = () => target.deliveries.filter(({ body }) => !/"(task|group)\./.test(body));
  await step("Set up the queue");
  const signedUp = await step("A customer signs up");
  expect(signedUp).toContain('"succeeded":true');
  await step("Send them events");
  await queue.counted({ succeeded: 1 });

  const breaker = { failures: 5, cooldown: "50ms", pauseAfter: "1s" };
  await queue.configure({ retry: { delays: ["1ms"] }, perGroup: { breaker } }, "PATCH");
  target.answer = ({ id }) => (id.startsWith("lost") ? 503 : 200);
  await queue.createAll(["lost-1", "lost-2", "lost-3"].map((id) => ({ id, group: "acme", payload: 1 })));
  await until(() => target.deliveries.some(({ body }) => body.includes("group.paused")));
  expect(await step("Their server goes down")).toMatch(/"pausedBecause":"failing".*"lost-2".*"lost-1".*"evt-1"/);

  target.answer = () => 200;
  await step("They come back");
  await queue.counted({ succeeded: 4 });
  const before = ofCustomer().length;
  expect(JSON.parse(await step("They come back", 1))).toEqual({ count: 4, hasMore: false, gone: 0 });
  await until(() => ofCustomer().length === before + 4);
  const verifier = new Webhook(/whsec_[^"]+/.exec(signedUp)[0]);
  expect(
    ofCustomer()
      .map(({ body, headers }) => verifier.verify(body, headers))
      .slice(-4),
  ).toEqual([{ type: "invoice.paid" }, 1, 1, 1]);
  expect(await shell(blocks("docs/guides/security.md", "Limits on a key", "sh")[0])).toMatch(/"tasks":100000/);
});

test("the client's receiver handles a task once, through a failure and a repeat", async () => {
  const { receiver } = await recipe("Receiving", "docs/reference/client.md");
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
  const page = "docs/guides/open-attempts.md";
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
  const [file] = blocks("docs/reference/command-line.md", "Queues and schedules from", "yaml");
  const { stdout } = await command(["apply", "-f", "-"], { BELFRY_URL: belfry.api.url, BILLING_TOKEN: "t" }, file);
  expect(stdout).toContain("2 changes made");
  expect(
    JSON.parse(await shell(blocks("docs/guides/credentials.md", "OAuth2", "sh")[0])).target.oauth2.clientSecret,
  ).toBe("********");
});

test("the test clock's example has delivered when it ends", async () => {
  const target = belfry.receiver.target();
  await shellOn(withTestClock, blocks("docs/guides/testing.md", "Testing", "sh")[1], target);
  expect(target.deliveries).toHaveLength(1);
});

test("the examples of the command line's page run", async () => {
  const target = belfry.receiver.target();
  await shell(blocks("docs/reference/command-line.md", "The command line", "sh")[0], target);
  for (const heading of ["Import\n", "Export"])
    await shell(blocks("docs/guides/import-export.md", heading, "sh")[0], target);
  await shell(blocks("docs/reference/schedules.md", "Rules from other", "sh")[0]);
  expect(await shell(blocks("docs/reference/schedules.md", "Backfill", "sh")[0])).toMatch(/^1 /);
  await shell(blocks("docs/reference/audit.md", "The audit trail", "sh")[0]);
  const copy = belfry.api.queue("billing-copy");
  expect((await copy.get("0042")).body).toMatchObject({
    runAt: "2031-03-04T08:00:00.000Z",
    payload: { customer: "Acme" },
  });
  expect([(await copy.list()).length, (await copy.schedules()).length]).toEqual([2, 1]);
});

test("the docs name every error code and setting", () => {
  expect(Object.keys(PROBLEMS).filter((code) => !read("docs/reference/api.md").includes(`\`${code}\``))).toEqual([]);
  const names = new Set();
  readSettings(new Proxy({}, { get: (_, name) => void names.add(name) }));
  // A row may shorten its later names to their endings.
  const rows = read("docs/reference/configuration.md")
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
  expect(
    new Set(
      dirs
        .filter((dir) => !dir.endsWith("-python"))
        .flatMap(dependencies)
        .map(String),
    ),
  ).toEqual(new Set(dependencies(".").map(String)));
});
