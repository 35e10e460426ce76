// No store is made, kept or left where its tasks would be lost, or delivered twice.
import { once } from "node:events";
import { appendFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { totalmem } from "node:os";
import { join } from "node:path";
import { command } from "@belfry/tests/command";
import { ownBelfry, ownRedis } from "@belfry/tests/own-belfry";
import { startService } from "@belfry/tests/processes";
import { scratchDir } from "@belfry/tests/servers";
import { until } from "@belfry/tests/until";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";

const TASK = { id: "a", delay: "1h", target: { url: "http://127.0.0.1:1/" } };
const on = (BELFRY_REDIS_URL, more = {}) => ({ BELFRY_REDIS_URL, BELFRY_NAMESPACE: "belfry", ...more });

/** What a service says that does not start. Empty if it does. */
async function refusal(env) {
  const service = await startService("standalone", env);
  await service.ready().catch(() => undefined);
  await service.stop();
  return /"level":"fatal".*/.exec(service.output())?.[0] ?? "";
}

async function withTask(env) {
  const belfry = await ownBelfry(env);
  expect((await belfry.api.queue("q").create(TASK)).status).toBe(201);
  await belfry.services[0].stop();
}

async function hasTask(env) {
  const belfry = await ownBelfry(env);
  const { status } = await belfry.api.queue("q").get("a");
  await belfry.services[0].stop();
  return status === 200;
}

function clientOf(url) {
  const client = new Redis(url);
  onTestFinished(() => client.disconnect());
  return client;
}

test("no store is made on a Redis that forgets, unless its data is declared disposable", async () => {
  const env = on(await ownRedis(["appendonly no", 'rename-command CONFIG ""']));
  expect(await refusal(env)).toMatch(/`appendonly yes`.*BELFRY_REDIS_DISPOSABLE=true/);
  await withTask({ ...env, BELFRY_REDIS_DISPOSABLE: "true" });
  const later = await ownBelfry(env);
  await until(() => later.output().includes("no append-only file"));
});

test("no store is made beside the one of the former server, and an empty former server is closed", async () => {
  const [former, next, unused] = [await ownRedis([]), await ownRedis([]), await ownRedis([])];
  await withTask(on(former, { BELFRY_FORMER_REDIS_URL: former }));
  expect(await refusal(on(next, { BELFRY_FORMER_REDIS_URL: former }))).toMatch(/would never run.*belfry copy-store/);

  await withTask(on(next, { BELFRY_FORMER_REDIS_URL: unused }));
  expect(await refusal(on(unused))).toMatch(/has moved to another server/);
  expect((await command(["copy-store", "--undo", "--from", unused])).exit).toBe(0);
  expect(await refusal(on(unused))).toBe("");
});

test("a copy closes its source, a second copy is refused, and an undo closes the copy in its place", async () => {
  const [from, to, third] = [await ownRedis([]), await ownRedis([]), await ownRedis([])];
  const copy = (destination, ...more) => command(["copy-store", "--from", from, "--to", destination, ...more]);
  await withTask(on(from));
  // This one is left unfinished.
  await clientOf(third).config("SET", "maxmemory", 1);
  expect((await copy(third)).stderr).toMatch(/The destination is full/);
  await clientOf(third).config("SET", "maxmemory", 0);
  expect((await copy(to)).exit).toBe(0);
  expect(await refusal(on(from))).toMatch(/has moved to another server/);
  expect((await copy(third)).stderr).toMatch(/copied before/);
  expect((await copy(await ownRedis([]), "--undo")).stderr).toMatch(/has no copy of the source/);
  expect((await copy(to, "--undo")).exit).toBe(0);
  expect([await hasTask(on(from)), await refusal(on(to))]).toEqual([true, expect.stringMatching(/has moved/)]);
});

test("behind one address, a write waits for a replica while the primary lists one", async () => {
  const url = await ownRedis(["repl-diskless-sync-delay 0"]);
  const links = [];
  const proxy = createServer((socket) => {
    const onward = connect(Number(new URL(url).port), "127.0.0.1");
    links.push(socket, onward);
    for (const one of [socket, onward]) one.on("error", () => undefined);
    socket.pipe(onward).pipe(socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  await ownRedis([`replicaof 127.0.0.1 ${proxy.address().port}`]);
  const primary = clientOf(url);
  await until(async () => (await primary.wait(1, 100)) === 1);
  const queue = (await ownBelfry(on(url))).api.queue("q");
  expect((await queue.create(TASK)).status).toBe(201);

  for (const link of links) link.unpipe();
  expect((await queue.create({ ...TASK, id: "b" })).status).toBe(503);
  proxy.close();
  for (const link of links) link.destroy();
  await until(async () => (await queue.create({ ...TASK, id: "c" })).status < 300);
});

function ownDataDir() {
  const dir = scratchDir();
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return { dir: join(dir, "redis"), env: on("", { BELFRY_DATA_DIR: dir }) };
}

test("the Redis that Belfry starts has a bound on its memory, and its death names memory", async () => {
  const { dir, env } = ownDataDir();
  const limitOf = async ({ api }) => (await api.send("GET", "/v1/cluster")).body.redis[0].limitBytes;
  const usual = await ownBelfry(env);
  expect(await limitOf(usual)).toBeGreaterThan(0);
  expect(await limitOf(usual)).toBeLessThan(totalmem() / 2);
  process.kill(Number(readFileSync(join(dir, "redis.pid"), "utf8")), "SIGKILL");
  await usual.services[0].exited;
  expect(usual.output()).toMatch(/runs out of memory.*BELFRY_REDIS_MEMORY/);

  const { api, services } = await ownBelfry({ ...env, BELFRY_REDIS_MEMORY: "8 MB" });
  await until(
    async () => (await api.queue("q").create({ ...TASK, id: null, body: "x".repeat(250_000) })).status === 507,
  );
  await services[0].stop();
});

test("zeros at the end of the append-only file are cut off, with a copy kept, and other damage stops the start", async () => {
  const { dir, env } = ownDataDir();
  await withTask(env);
  const file = join(dir, "appendonlydir/appendonly.aof.1.incr.aof");
  appendFileSync(file, Buffer.concat([Buffer.from("*3\r\n$3\r\nSE"), Buffer.alloc(100_000)]));
  const damaged = readFileSync(file);
  expect(await hasTask(env)).toBe(true);
  const copy = readdirSync(dir).find((name) => name.endsWith(".uncut"));
  expect(readFileSync(join(dir, copy)).equals(damaged)).toBe(true);

  appendFileSync(file, "\0\0\0\0not a command\r\n");
  expect(await refusal(env)).toMatch(/Redis did not start/);
});
