// Records what a release stores and publishes, for released.test.ts. Run it once for each release, after a build:
// TSX_TSCONFIG_PATH=tsconfig.base.json node --import tsx tests/released/record.ts
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort } from "@belfry/cli/servers/ports";
import { startRedis } from "@belfry/cli/servers/redis";
import { deploy, ROOT } from "@belfry/tests/processes";
import { hang, startReceiver } from "@belfry/tests/receiver";
import { scratchDir, tools } from "@belfry/tests/servers";
import { until } from "@belfry/tests/until";
import { Redis } from "ioredis";
import { addFormat2, readFormat2, SETTINGS } from "./format-2.ts";
import { addFormat3, readFormat3 } from "./format-3.ts";

const folder = join(ROOT, "tests/released", JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).version);
mkdirSync(folder);
const [dir, port] = [scratchDir(), await freePort()];
const server = await startRedis({ dir, port }, tools);
const settings = { BELFRY_NAMESPACE: "belfry", BELFRY_ADMIN_KEY: "admin", ...SETTINGS };
const belfry = await deploy("standalone", { BELFRY_REDIS_URL: `redis://127.0.0.1:${port}` }, settings);
const receiver = await startReceiver();
const admin = belfry.api.as("admin");
const queue = admin.queue("orders");

const STATUS = { dead: 410, retrying: 500, running: hang() };
const { url } = receiver.target(({ id }) => (id in STATUS ? STATUS[id] : 200));
const limits = { concurrency: 50, rate: { limit: 100, per: "1s" }, breaker: { failures: 9, cooldown: "1s" } };
await queue.configure({
  target: { url, headers: { "x-token": "fixture" } },
  retention: "36500d",
  timeout: "10m",
  ...limits,
});
await queue.send("POST", "/signing-secrets/rotate", { overlap: "36500d" });
await queue.createAll([
  { id: "succeeded" },
  { id: "dead", payload: "x".repeat(2000) },
  { id: "retrying", retry: { delays: ["30000d"] } },
  { id: "running", payload: 1 },
  { id: "expired", runAt: "2020-01-01T00:00Z", expiresAfter: "1s" },
  { id: "cancelled", delay: "1d" },
  { id: "own target", runAt: "2099-01-01T00:00Z", target: { url: "http://orders.internal/expire" } },
]);
await queue.cancel("cancelled");
await queue.counted({ succeeded: 1, dead: 1, expired: 1, running: 1, scheduled: 2 });
await until(async () => (await queue.get("retrying")).body.waitingOn === "backoff");
await queue.send("POST", "/pause");
await queue.create('{"id":"waiting é","tags":["a","b"],"payload":{"n":130775545883395173}}');
await queue.create({ id: "large", body: "y".repeat(3000), contentType: "text/csv", expiresAfter: "36500d" });
await queue.schedule("cron", {
  cron: "* * * * * *",
  timezone: "Asia/Tokyo",
  maxRuns: 2,
  payload: "z".repeat(2000),
  tags: ["a"],
  paused: true,
});
await queue.schedule("every", { every: "1s", maxRuns: 2, misfire: "all", startAt: Date.now() + 20_000 });
await queue.schedule("rrule", {
  rrule: "FREQ=YEARLY;COUNT=3",
  startAt: "2099-01-01T09:00",
  timezone: "Europe/Berlin",
  overlap: "skip",
});
const key = (await admin.send("POST", "/v1/keys", { name: "reader", queues: ["orders"], access: "read" })).body.secret;

await addFormat3(admin, receiver);
const shortenLease = await addFormat2(admin, receiver, dir);

const { counts: _counts, oldestOverdueAt: _overdue, ...shown } = (await queue.send("GET", "")).body;
const seen = {
  key,
  secrets: await queue.secrets(),
  queue: shown,
  tasks: await queue.list(),
  schedules: await queue.schedules(),
  secretsKey: SETTINGS.BELFRY_SECRETS_KEY,
  format2: await readFormat2(admin),
  format3: await readFormat3(admin),
  audit: await admin.pages("/v1/audit?"),
};
writeFileSync(join(folder, "openapi.json"), (await belfry.api.send("GET", "/openapi.json")).text);
await shortenLease();
await belfry.stop();

// As commands, because a snapshot could not be loaded by an older Redis than wrote it. Strings are Latin-1.
const redis = new Redis(port, "127.0.0.1");
const READS = {
  string: async (name) => ["SET", name, await redis.getBuffer(name)],
  set: async (name) => ["SADD", name, ...(await redis.smembersBuffer(name))],
  hash: async (name) => [
    "HSET",
    name,
    ...(await redis.callBuffer("eval", "return redis.call('HGETALL', KEYS[1])", 1, name)),
  ],
  zset: async (name) => ["ZADD", name, ...(await redis.zrangeBuffer(name, 0, -1, "WITHSCORES")).reverse()],
};
const commands = [];
for (const name of (await redis.keys("*")).sort()) {
  if (!/:(barrier|members|pulses|minute:\d+)$/.test(name))
    commands.push((await READS[await redis.type(name)](name)).map((part) => part.toString("latin1")));
}
writeFileSync(join(folder, "store.jsonl"), commands.map((command) => `${JSON.stringify(command)}\n`).join(""));
writeFileSync(join(folder, "seen.json"), JSON.stringify(seen));
redis.disconnect();
receiver.close();
await server.stop();
rmSync(dir, { recursive: true });
