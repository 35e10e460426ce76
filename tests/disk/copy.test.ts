import { launch } from "@belfry/cli/servers/child";
import { command } from "@belfry/tests/command";
import { BELFRY, cleanEnv, startService } from "@belfry/tests/processes";
import { range, until } from "@belfry/tests/until";
import { Redis } from "ioredis";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { belfryOn, ownServer, ownTarget } from "./belfry-on.ts";

const SETTINGS = { BELFRY_ADMIN_KEY: "a".repeat(32), BELFRY_SECRETS_KEY: "k".repeat(32), BELFRY_PARTITIONS: "4" };
const argsOf = (from, to) => ["copy-store", "--from", from.url, "--to", to.url];
const copy = (from, to) => command([...argsOf(from, to), "--json"]);

function clientOf({ url }) {
  const client = new Redis(url);
  onTestFinished(() => client.disconnect());
  return client;
}

async function open(server) {
  const belfry = await belfryOn(server.url, SETTINGS);
  const admin = belfry.api.as(SETTINGS.BELFRY_ADMIN_KEY);
  return { ...belfry, admin, queue: admin.queue("q") };
}

/** Everything that the api tells of the store. */
async function readAll({ admin, queue }) {
  const get = async (path) => (await admin.send("GET", path)).body;
  const groups = await admin.pages("/v1/queues/q/groups?limit=7");
  return {
    queues: await get("/v1/queues"),
    tasks: await queue.list("limit=1000"),
    tagged: await queue.list("tag=odd&limit=100"),
    large: (await queue.get("large-3")).body,
    inGroup: await get("/v1/tasks?id=in-line-3"),
    groups: groups.sort((a, b) => a.group.localeCompare(b.group)),
    schedules: await queue.schedules("limit=100"),
    forecast: await get("/v1/queues/q/forecast?from=2090-01-01T00:00:00Z&to=2090-01-09T00:00:00Z&step=7h"),
    secrets: await queue.secrets(),
    keys: (await get("/v1/keys")).items.map(({ lastUsedAt: _usedByThisTest, ...key }) => key),
    audit: await get("/v1/audit?limit=1000"),
  };
}

test("a store with every kind of data reads the same on Kvrocks and back on Redis, and is delivered once", async () => {
  const servers = [await ownServer("memory"), await ownServer("disk"), await ownServer("memory")];
  const target = await ownTarget(({ id }) => (id.startsWith("dead") ? 410 : id === "retried" ? 503 : 200));
  const first = await open(servers[0]);
  const { queue, admin } = first;
  await queue.configure({ target: { url: target.url }, retry: { initialDelay: "1h", maxDelay: "1h" } });
  await queue.createAll(["retried", ...range(300).map((n) => `${n % 2 ? "dead" : "done"}-${n}`)].map((id) => ({ id })));
  await queue.counted({ dead: 150, succeeded: 150, running: 0, overdue: 0 });
  await queue.send("POST", "/pause");
  const waiting = [
    ...range(3000).map((n) => ({
      id: `w-${n}`,
      runAt: Date.UTC(2020, 0, 1 + (n % 3)),
      tags: n % 2 ? ["odd", `${n}`] : [],
    })),
    ...range(12).map((n) => ({ id: `large-${n}`, payload: "é".repeat(100_000) })),
    ...range(600).map((n) => ({ id: `in-line-${n}`, group: `g${n % 3 === 0 ? "" : n % 40}` })),
  ];
  await queue.createAll([...waiting, ...range(900).map((n) => ({ id: n, runAt: Date.UTC(2090, 0, 1, 0, 11 * n) }))]);
  await queue.cancel("closed", "?final=true");
  await queue.send("POST", "/schedules/batch", { schedules: range(300).map((id) => ({ id, cron: "0 9 29 2 *" })) });
  await admin.queue("deleted").create({ delay: "1h", target: { url: target.url }, tags: ["odd"] });
  await admin.queue("deleted").send("DELETE", "?force=true");
  const { secret: key } = (await admin.send("POST", "/v1/keys", { name: "reader", access: "read", queues: ["q"] }))
    .body;
  const before = await readAll(first);
  await first.stop();

  let last;
  for (const [from, to] of [servers.slice(0, 2), servers.slice(1)]) {
    await last?.stop();
    const copied = await copy(from, to);
    expect(copied.json, copied.stderr).toMatchObject({ partitions: 4, keptEntries: 0 });
    last = await open(to);
    expect(await readAll(last)).toEqual(before);
    expect((await last.api.as(key).queue("q").get("retried")).body.history).toHaveLength(1);
  }

  const earlier = target.deliveries.splice(0);
  target.answer = () => 200;
  await last.queue.move("retried", { delay: "0s" });
  await last.queue.send("POST", "/resume");
  await last.queue.counted({ scheduled: 900, running: 0 });
  expect(target.deliveries.map(({ id }) => id).sort()).toEqual(["retried", ...waiting.map(({ id }) => id)].sort());
  const [once, again] = [earlier, target.deliveries].map((all) => all.find(({ id }) => id === "retried"));
  expect([again.attempt, again.headers["webhook-id"]]).toEqual([2, once.headers["webhook-id"]]);
  new Webhook(before.secrets[0]).verify(again.body, again.headers);
});

test("it refuses a source in use, the same server, and a destination with other data", async () => {
  const [from, to, used] = [await ownServer("memory"), await ownServer("disk"), await ownServer("disk")];
  const refusal = async (...servers) => {
    const { exit, stderr } = await copy(...servers);
    return `${exit} ${stderr}`;
  };
  expect(await refusal(from, to)).toMatch(/^1 .*no store in the namespace belfry/);
  const [running, other] = await Promise.all([open(from), open(used)]);
  expect(await refusal(from, to)).toMatch(/^1 .*Belfry is using the source/);
  expect(await clientOf(to).keys("*")).toEqual([]);
  await Promise.all([running.stop(), other.stop()]);
  expect(await refusal(from, { url: from.url.replace("127.0.0.1", "localhost") })).toMatch(/^1 .*the same server/);
  expect(await refusal(from, used)).toMatch(/^1 .*has other data/);
  expect(await refusal(from, { url: "old:6379" })).toMatch(/^2 .*--to must be redis:/);
  expect(await refusal({ url: "redis://127.0.0.1:1" }, to)).toMatch(/^4 .*\(--from\)/);

  expect((await copy(from, to)).json.keptEntries).toBe(0);
  const { entries, keptEntries } = (await copy(from, to)).json;
  expect(keptEntries).toBe(entries);
  await (await open(to)).stop();
  expect(await refusal(from, to)).toMatch(/^1 .*has other data/);
});

test.each(["as it was", "used since"])(
  "a copy that was killed is finished by the next, with the source %s",
  async (how) => {
    const [from, to] = [await ownServer("memory"), await ownServer("disk")];
    const first = await open(from);
    const target = { url: "http://127.0.0.1:1/" };
    for (const name of range(20))
      await first.admin.queue(`q${name}`).createAll(range(2000).map((id) => ({ id, delay: `${1 + id}h`, target })));
    await first.stop();

    const [copying, client] = [
      launch({ command: process.execPath, args: [BELFRY, ...argsOf(from, to)], env: cleanEnv, logFile: "/dev/null" }),
      clientOf(to),
    ];
    await until(async () => (await client.keys("*/records")).length > 12);
    await copying.stop("SIGKILL");
    const early = await startService("standalone", { ...SETTINGS, BELFRY_REDIS_URL: to.url });
    await early.exited;
    expect(early.output()).toContain("a copy that is not finished");

    if (how === "used since") {
      const again = await open(from);
      await again.admin.queue("q0").send("DELETE", "?force=true");
      await again.stop();
    }
    expect((await copy(from, to)).json.keptEntries > 0).toBe(how === "as it was");
    const { admin } = await open(to);
    const counts = await Promise.all(
      range(20).map(async (name) => (await admin.queue(`q${name}`).counts())?.scheduled),
    );
    expect(counts).toEqual([how === "as it was" ? 2000 : undefined, ...range(19).map(() => 2000)]);
  },
);
