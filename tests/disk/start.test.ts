import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { KVROCKS_SETTINGS } from "@belfry/cli/servers/kvrocks";
import { provide } from "@belfry/cli/servers/programs";
import { command } from "@belfry/tests/command";
import { ROOT, startService } from "@belfry/tests/processes";
import { scratchDir, tools } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { expect, onTestFinished, test } from "vitest";
import { belfryOn, ownServer, ownTarget } from "./belfry-on.ts";

const read = (file) => readFileSync(join(ROOT, file), "utf8");

function dataDir() {
  const dir = join(scratchDir(), "my data");
  onTestFinished(() => rmSync(dirname(dir), { recursive: true, maxRetries: 20 }));
  return dir;
}

async function startOnDisk(BELFRY_DATA_DIR, more = {}) {
  const belfry = await startService("standalone", { BELFRY_STORE: "disk", BELFRY_DATA_DIR, ...more });
  onTestFinished(() => belfry.stop());
  return belfry.ready(120_000);
}

async function refusal(env) {
  const service = await startService("standalone", env);
  await service.exited;
  return service.output();
}

test("BELFRY_STORE=disk starts a Kvrocks that doctor passes and that outlasts kill -9, and its data is not mistaken for none", async () => {
  const dir = dataDir();
  const first = await startOnDisk(dir);
  await first.api.queue("q").create({ id: "kept", delay: "1d", target: { url: "http://127.0.0.1:1/" } });
  const doctor = () => command(["doctor"], { BELFRY_DATA_DIR: dir, BELFRY_URL: first.api.url });
  await until(async () => (await doctor()).exit === 0);
  expect((await doctor()).stdout).toMatch(/ok +Kvrocks rocksdb.write_options.sync: yes/);
  expect((await first.api.send("GET", "/v1/cluster")).body.redis).toMatchObject([{ medium: "disk" }]);
  expect(first.output()).not.toMatch(/"level":"warn"/);
  await first.stop("SIGKILL");

  expect(await refusal({ BELFRY_DATA_DIR: dir })).toContain("Set BELFRY_STORE=disk");
  expect((await (await startOnDisk(dir)).api.queue("q").get("kept")).body.state).toBe("scheduled");
});

test("settings that can lose writes are warned of, and those that break scripts are refused", async () => {
  const unsynced = await belfryOn((await ownServer("disk", ["rocksdb.write_options.sync no"])).url);
  expect(unsynced.output()).toContain("a power cut loses acknowledged tasks");
  const doctor = await command(["doctor"], { ...unsynced.env, BELFRY_URL: unsynced.api.url });
  expect(doctor.stdout).toMatch(/warning +Kvrocks rocksdb.write_options.sync: no\n +Set/);
  expect(await refusal({ BELFRY_REDIS_URL: `${unsynced.env.BELFRY_REDIS_URL}/3` })).toContain("no numbered databases");

  for (const [config, why] of [
    [["rocksdb.write_options.sync no", "rocksdb.write_options.disable_wal yes"], "half written"],
    [["lua-strict-key-accessing yes"], "lua-strict-key-accessing no"],
    [["cluster-enabled yes"], "Kvrocks cluster"],
  ])
    expect(await refusal((await ownServer("disk", config)).env)).toContain(why);
});

test("the overlay and BELFRY_STORE=disk have the same settings", () => {
  expect(read("k8s/on-disk/kvrocks.conf").match(/^[a-z].*/gm)).toEqual(KVROCKS_SETTINGS);
});

test("a backup that is taken under load and restored as the docs say delivers under the same webhook-ids", async () => {
  const [oldDir, newDir, target] = [dataDir(), dataDir(), await ownTarget(() => 503)];
  const [takeIt, restoreIt] = [
    ...read("docs/guides/disk.md")
      .split("## Backup")[1]
      .matchAll(/^```sh\n(.*?)^```/gms),
  ];
  const PATH = `${dirname(await provide("redis-server", tools))}${delimiter}${process.env.PATH}`;
  const shell = ([, code], env) =>
    promisify(execFile)("sh", ["-ec", code], { cwd: dirname(oldDir), env: { PATH, ...env } });
  const old = await startOnDisk(oldDir);
  const queue = old.api.queue("q");
  await queue.configure({ target: { url: target.url }, retry: { maxAttempts: 10_000, maxDelay: "1s" } });
  await queue.createAll(range(300).map((id) => ({ id })));
  const idsOf = (deliveries) => new Map(deliveries.map(({ id, headers }) => [id, headers["webhook-id"]]));
  const webhookIds = await until(() => idsOf(target.deliveries).size === 300 && idsOf(target.deliveries));
  const [, port] = /^port (\d+)/m.exec(readFileSync(join(oldDir, "kvrocks/kvrocks.conf"), "utf8"));
  await shell(takeIt, { REDIS: `redis://127.0.0.1:${port}`, DATA: join(oldDir, "kvrocks") });
  await queue.create({ id: "later", delay: "1d" });
  await old.stop("SIGKILL");

  mkdirSync(join(newDir, "kvrocks"), { recursive: true });
  await shell(restoreIt, { DATA: join(newDir, "kvrocks") });
  const restored = await startOnDisk(newDir, { BELFRY_START_PAUSED: "restore" });
  await restored.api.queue("q").counted({ scheduled: 300, overdue: 300 });
  target.deliveries.length = 0;
  target.answer = () => 200;
  await restored.api.send("POST", "/v1/resume");
  await restored.api.queue("q").counted({ succeeded: 300, scheduled: 0 });
  expect(idsOf(target.deliveries)).toEqual(webhookIds);
});
