import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { command } from "@belfry/tests/command";
import { useBelfry } from "@belfry/tests/fixture";
import { scratchDir } from "@belfry/tests/servers";
import { Webhook } from "standardwebhooks";
import { afterAll, expect, test } from "vitest";

const belfry = useBelfry("standalone", { BELFRY_ADMIN_KEY: "admin" });
const dir = scratchDir();
afterAll(() => rmSync(dir, { recursive: true }));
const run = (line, input?) => command(line.split(" "), { BELFRY_URL: belfry.api.url, BELFRY_API_KEY: "admin" }, input);
const OPEN = { allowedTargets: ["127.0.0.1"] };

test("an endpoint is set, tested, rotated and replayed from the command line", async () => {
  const [queue, own] = [await belfry.queue(undefined, OPEN), belfry.receiver.target()];
  const inQueue = (line) => run(`${line} -q ${queue.name}`);
  await inQueue(`groups set acme --url ${own.url} --breaker 3/1m --pause-after 1d`);
  await inQueue("groups set acme --concurrency 2");
  expect((await inQueue("groups get acme --json")).json).toMatchObject({
    target: { url: own.url },
    concurrency: 2,
    breaker: { failures: 3, cooldown: "1m", pauseAfter: "1d" },
  });
  const [secret] = (await inQueue("groups secrets acme --rotate --overlap 0s")).stdout.split("\n");
  expect((await inQueue("groups test acme --payload 7")).exit).toBe(0);
  expect(new Webhook(secret).verify(own.deliveries[0].body, own.deliveries[0].headers)).toBe(7);

  await inQueue("tasks create a -g acme --path /a?b=1");
  await queue.counted({ succeeded: 1 });
  await inQueue("tasks replay -g acme");
  expect((await own.received(3))[2].url).toMatch(/\/a\?b=1$/);
  own.answer = () => 500;
  expect((await inQueue("groups test acme")).exit).toBe(1);
});

test("a part of the hours or of a breaker keeps the rest", async () => {
  const hours = { from: "09:00", to: "20:00", timezone: "UTC" };
  const queue = await belfry.queue(undefined, {
    hours,
    perGroup: { breaker: { failures: 1, cooldown: "1s", pauseAfter: "1d" } },
  });
  expect((await run(`queues set ${queue.name} --hours Asia/Tokyo --json`)).json.hours).toEqual({
    ...hours,
    timezone: "Asia/Tokyo",
  });
  expect((await run(`groups set g -q ${queue.name} --breaker 2/1m --json`)).json.breaker).toEqual({
    failures: 2,
    cooldown: "1m",
    pauseAfter: "1d",
  });
  expect((await run(`groups secrets g -q ${queue.name} --overlap 1h`)).exit).toBe(2);
});

test("an import refuses a task that is after a tag of which a row has failed", async () => {
  const [queue, file] = [await belfry.queue(), join(dir, "broken.jsonl")];
  const rows = [
    { id: "row", tags: ["t"], timeout: "never" },
    { id: "report", after: { tag: "t" } },
  ];
  writeFileSync(file, rows.map((row) => JSON.stringify({ ...row, delay: "0s", payload: 1 })).join("\n"));
  expect((await run(`import ${file} -q ${queue.name}`)).stderr).toContain("line 2: it is after the tag t");
  expect(await queue.list()).toEqual([]);
});

test("a key's limits are set and taken away one by one", async () => {
  const { id } = (await run("keys create tenant -q t-* --access write --max-tasks 5 --rate 10/1s --json")).json;
  const { json } = await run(`keys set ${id} --max-queues 2 --reset rate --expires-at 2090-01-01T00:00Z --json`);
  expect([json.quota, json.expiresAt]).toEqual([{ tasks: 5, queues: 2 }, "2090-01-01T00:00:00.000Z"]);
});

test("apply sets groups, and a second time changes nothing", async () => {
  const file = join(dir, "groups.json");
  const acme = { target: { url: belfry.receiver.target().url, headers: { "x-key": "hunter2" } }, paused: true };
  writeFileSync(file, JSON.stringify({ queues: { applied: { ...OPEN, groups: { acme } } } }));
  const [first, second] = [await run(`apply -f ${file}`), await run(`apply -f ${file}`)];
  expect([first.stdout.includes("acme"), first.stdout.includes("hunter2"), second.stdout.includes("acme")]).toEqual([
    true,
    false,
    false,
  ]);
  expect((await belfry.admin.queue("applied").send("GET", "/groups/acme")).body).toMatchObject({
    paused: true,
    target: { url: acme.target.url },
  });
});

test("apply takes no endpoint's target away, and an export says that it leaves that out", async () => {
  const [queue, file] = [await belfry.queue(undefined, OPEN), join(dir, "less.json")];
  await queue.send("PUT", "/groups/acme", { target: { url: queue.target.url } });
  writeFileSync(file, JSON.stringify({ queues: { [queue.name]: { ...OPEN, groups: { acme: { concurrency: 3 } } } } }));
  expect((await run(`apply -f ${file}`)).stderr).toContain("would erase its secrets");
  expect((await run(`export -q ${queue.name}`)).stderr).toContain("the URL of acme");
  expect((await queue.send("GET", "")).body.target.url).toBe(queue.target.url);
});

test.each(["jsonl", "csv"])(
  "a task's path, priority, hours and after come back from an export as %s",
  async (format) => {
    const [from, to] = [await belfry.queue(), await belfry.queue()];
    const hours = { from: "09:00", to: "17:00", timezone: "Europe/Berlin" };
    await from.createAll([
      { id: "a", runAt: "2090-01-01T00:00Z", path: "/a", priority: 1, hours },
      { id: "b", after: { ids: ["a"] } },
    ]);
    const file = join(dir, `tasks.${format}`);
    writeFileSync(file, (await run(`export -q ${from.name} --format ${format}`)).stdout);
    expect((await run(`import ${file} -q ${to.name}`)).exit).toBe(0);
    expect((await to.get("a")).body).toMatchObject({ path: "/a", priority: 1, hours });
    expect((await to.get("b")).body).toMatchObject({ after: { ids: ["a"] }, waitingOn: "tasks" });
  },
);
