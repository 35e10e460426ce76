import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { freePort } from "@belfry/cli/servers/ports";
import { provide } from "@belfry/cli/servers/programs";
import { startRedis } from "@belfry/cli/servers/redis";
import { command } from "@belfry/tests/command";
import { ownRedis } from "@belfry/tests/own-belfry";
import { deploy, ROOT } from "@belfry/tests/processes";
import { startReceiver } from "@belfry/tests/receiver";
import { scratchDir, tools } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { run } from "./image.ts";

test("a backup taken under load, and restored as the docs say, starts paused, and after a cancel delivers the rest under their webhook-ids", async () => {
  const dir = scratchDir();
  onTestFinished(() => rmSync(dir, { recursive: true, maxRetries: 5 }));
  const PATH = `${dirname(await provide("redis-server", tools))}${delimiter}${process.env.PATH}`;
  const docs = readFileSync(join(ROOT, "docs/guides/backups.md"), "utf8");
  const shell = (code, env) => run("sh", ["-ec", code], { cwd: dir, env: { PATH, ...env } });
  async function startOn(name, more = {}) {
    const port = await freePort();
    const redis = await startRedis({ dir: join(dir, name), port }, tools);
    const belfry = await deploy(
      "standalone",
      { BELFRY_REDIS_URL: `redis://127.0.0.1:${port}` },
      { BELFRY_NAMESPACE: "belfry", BELFRY_SECRETS_KEY: "k".repeat(32), ...more },
    );
    const stop = () => Promise.all([belfry.stop(), redis.stop("SIGKILL")]);
    onTestFinished(stop);
    return { stop, api: belfry.api, url: belfry.env.BELFRY_REDIS_URL, queue: belfry.api.queue("orders") };
  }
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const target = receiver.target(() => 503);

  // Every task is being tried again and again, and more keep coming, while the backup is taken.
  const old = await startOn("old");
  await old.queue.configure({ target: { url: target.url }, retry: { maxAttempts: 10_000, maxDelay: "1s" } });
  const [secret] = await old.queue.secrets();
  await old.queue.createAll(range(1000).map((n) => ({ id: `before-${n}`, payload: n })));
  const idsOf = (deliveries) => new Map(deliveries.map(({ id, headers }) => [id, headers["webhook-id"]]));
  const webhookIds = await until(() => idsOf(target.deliveries).size === 1000 && idsOf(target.deliveries));
  let isTaken = false;
  const backup = shell(/^redis-cli .*--rdb.*$/m.exec(docs)[0], {
    REDIS: old.url,
  }).finally(() => {
    isTaken = true;
  });
  for (let n = 0; !isTaken; n++) await old.queue.create({ id: `during-${n}`, delay: "1d" });
  await backup;
  await old.stop();

  mkdirSync(join(dir, "new"));
  await shell(/^cp .*\.rdb.*$/m.exec(docs)[0], { DATA: join(dir, "new") });
  const sinceMs = Date.now();
  target.answer = () => 200;
  const [, value] = /^BELFRY_START_PAUSED=(\S+)/m.exec(docs);
  const restored = await startOn("new", { BELFRY_START_PAUSED: value });
  // Attempts that were in progress at the backup come back when their leases have lapsed.
  await restored.queue.counted({ overdue: 1000, running: 0 });
  expect((await restored.queue.cancel("before-7", "?force=true")).body.state).toBe("cancelled");
  expect(target.deliveries.filter(({ atMs }) => atMs >= sinceMs)).toEqual([]);
  expect((await command(["resume"], { BELFRY_URL: restored.api.url })).exit).toBe(0);
  await restored.queue.counted({ succeeded: 999, overdue: 0 });
  webhookIds.delete("before-7");
  const after = target.deliveries.filter(({ atMs }) => atMs >= sinceMs);
  expect(idsOf(after)).toEqual(webhookIds);
  for (const { id, body, headers } of after) expect(`before-${new Webhook(secret).verify(body, headers)}`).toBe(id);
});

test("the chart's job keeps the newest backups and the largest, and a restore refuses a missing or damaged one", async () => {
  const DATA = scratchDir();
  onTestFinished(() => rmSync(DATA, { recursive: true }));
  const { port } = new URL(await ownRedis(["requirepass secret", "repl-diskless-sync-delay 0"]));
  const PATH = `${dirname(await provide("redis-server", tools))}${delimiter}${process.env.PATH}`;
  const script = (name, more) =>
    run("sh", [join(ROOT, "k8s/chart/redis", name)], {
      env: { PATH, DATA, BIND: "127.0.0.1", REDISCLI_AUTH: "secret", ...more },
    });
  const older = range(4).map((day) => `belfry-2020010${day + 1}-000000.rdb`);
  for (const name of [...older, "own.rdb"]) writeFileSync(join(DATA, name), name === older[0] ? "x".repeat(9999) : "x");

  const { stdout } = await script("backup.sh", { PEERS: "127.0.0.1", REDIS_PORT: port, KEEP: "2" });
  const [, written] = /Wrote (\S+\.rdb)/.exec(stdout);
  expect(readdirSync(DATA).sort()).toEqual([older[0], older[3], written, "own.rdb"]);
  expect(readFileSync(join(DATA, written), "latin1")).toMatch(/^REDIS/);

  const REDIS_PORT = String(await freePort());
  await expect(script("restore.sh", { REDIS_PORT, FILE: "none.rdb" })).rejects.toThrow("There is no backup none.rdb");
  await expect(script("restore.sh", { REDIS_PORT, FILE: older[0] })).rejects.toMatchObject({ code: 1 });
});
