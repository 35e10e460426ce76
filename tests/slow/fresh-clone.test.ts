import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { tryListen } from "@belfry/cli/servers/ports";
import { readTopic } from "@belfry/tests/kafka";
import { cleanEnv, ROOT, startProcess } from "@belfry/tests/processes";
import { hang, startReceiver } from "@belfry/tests/receiver";
import { scratchDir } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";

const dir = scratchDir();
const clone = join(dir, "a clone");
const receiver = await startReceiver();
const run = (command, args, cwd) => promisify(execFile)(command, args, { cwd, env: cleanEnv });
const script = (name, ...args) => startProcess(join(clone, "scripts", name), args, {}, clone);
const envFile = join(clone, ".belfry/infra.env");
const infraEnv = () =>
  Object.fromEntries(
    readFileSync(envFile, "utf8")
      .trim()
      .split("\n")
      .map((line) => line.split("=")),
  );

// Of the last commit, as a user would get it.
beforeAll(() => run("git", ["clone", "--quiet", ROOT, clone], dir));
afterAll(() => {
  receiver.close();
  rmSync(dir, { recursive: true, force: true });
});

async function expectPortsFree(env) {
  for (const address of Object.values(env))
    await tryListen({ host: "127.0.0.1", port: Number(address.split(":").at(-1)) });
}

describe("scripts/start --cluster", () => {
  let cluster;
  const view = async () => (await cluster.api.send("GET", "/v1/cluster")).body;
  const shares = async () => {
    const { partitions } = await view();
    return [...new Set(partitions.map(({ owner }) => owner))].map(
      (id) => id && partitions.filter(({ owner }) => owner === id).length,
    );
  };
  beforeAll(async () => {
    cluster = await (await script("start", "--cluster")).ready(540_000);
  });
  afterAll(() => cluster?.stop());

  async function queueWith(name, target, tasks) {
    const queue = cluster.api.queue(name);
    await queue.configure({ target: { url: target.url }, retry: { maxAttempts: 3, initialDelay: "50ms" } });
    await queue.createAll(tasks);
    return queue;
  }

  test("delivers 5,000 tasks once each, signed and none early, through the death of one of two even pollers", async () => {
    await until(async () => String(await shares()) === "32,32");
    const target = receiver.target();
    const fromMs = Date.now() + 1000;
    const queue = await queueWith(
      "steady",
      target,
      range(5000).map((id) => ({ id, runAt: fromMs + id, payload: id })),
    );
    await target.received(1000);
    process.kill((await view()).pollers[0].pid, "SIGKILL");
    await queue.counted({ succeeded: 5000 });
    await until(async () => String(await shares()) === "64");

    const webhook = new Webhook((await queue.secrets())[0]);
    expect(target.deliveries.map(({ body, headers }) => webhook.verify(body, headers)).sort((a, b) => a - b)).toEqual(
      range(5000),
    );
    expect(target.deliveries.filter(({ latenessMs }) => latenessMs < 0)).toEqual([]);
  });

  test("retries under one webhook-id, and puts what always fails on the dead-letter topic", async () => {
    const target = receiver.target(({ id, attempt }) => (id === "recovers" && attempt === 3 ? 200 : 500));
    const queue = await queueWith("retries", target, [{ id: "recovers" }, { id: "fails" }]);
    const { webhookId } = await queue.reaches("recovers", "succeeded");
    expect(
      target.deliveries.filter(({ headers }) => headers["webhook-id"] === webhookId).map(({ attempt }) => attempt),
    ).toEqual([1, 2, 3]);
    await queue.reaches("fails", "dead");
    const { records, close } = await readTopic(infraEnv().BELFRY_KAFKA_BROKERS, "belfry.dead");
    onTestFinished(close);
    expect((await until(() => records[0])).key).toBe("retries/fails");
  });

  test("repeats the attempts of a killed worker, and nothing else", async () => {
    const target = receiver.target(({ id }) => (id.startsWith("held") ? hang() : 200));
    const queue = await queueWith(
      "killed",
      target,
      range(200).map((n) => ({ id: `done${n}` })),
    );
    // One at a time, so that both workers get some.
    for (const n of range(40)) await queue.create({ id: `held${n}` }).then(() => target.received(201 + n));
    await queue.counted({ succeeded: 200, running: 40 });
    const held = target.deliveries.filter(({ id }) => id.startsWith("held"));
    target.answer = () => 200;
    process.kill((await view()).workers[0].pid, "SIGKILL");

    await target.received(241);
    const cut = held.filter(({ response }) => response.destroyed);
    for (const { response } of held) response.end();
    await queue.counted({ succeeded: 240 });
    const sent = ({ attempt, headers }) => `${headers["webhook-id"]} ${attempt}`;
    expect(target.deliveries.slice(240).map(sent).sort()).toEqual(cut.map(sent).sort());
    expect(cut.length).toBeLessThan(40);
  });

  test("stops everything at SIGTERM, and has its tasks at the next start", async () => {
    await queueWith("kept", receiver.target(), [{ id: "a", delay: "1h" }]);
    const env = infraEnv();
    await cluster.stop();
    await expectPortsFree({ ...env, api: cluster.listen });
    cluster = await (await script("start", "--cluster")).ready();
    expect(cluster.output()).not.toMatch(/installing|building|fetching/i);
    await cluster.api.queue("kept").move("a", { delay: "0s" });
    await cluster.api.queue("kept").reaches("a", "succeeded");
  });
});

test("scripts/start, stopped and started again, delivers the tasks that came due in between", async () => {
  const target = receiver.target();
  const first = await (await script("start")).ready();
  const runAt = Date.now() + 3000;
  await first.api.queue("restart").createAll(range(100).map((id) => ({ id, runAt, target: { url: target.url } })));
  await first.stop("SIGINT");
  await until(() => Date.now() > runAt);
  const second = await (await script("start")).ready();
  onTestFinished(() => second.stop());
  await second.api.queue("restart").counted({ succeeded: 100 });
  expect(target.deliveries).toHaveLength(100);
});

/** What `npm pack` makes in a clone where nothing has been installed. */
async function pack() {
  const fresh = mkdtempSync(join(dir, "pack-"));
  await run("git", ["clone", "--quiet", ROOT, fresh], dir);
  return join(fresh, (await run("npm", ["pack"], fresh)).stdout.trim().split("\n").at(-1));
}

async function installed(source) {
  const app = mkdtempSync(join(dir, "app-"));
  writeFileSync(join(app, "package.json"), '{"type": "module"}');
  await run("npm", ["install", source], app);
  return app;
}

test.each([
  ["a tarball", pack],
  ["a git URL", () => `git+file://${ROOT}`],
])("npm installs Belfry from %s, and its services run on the servers of scripts/infra", async (_, source) => {
  const app = await installed(await source());
  await run(join(app, "node_modules/.bin/belfry"), ["import", "--help"], app);
  const infra = await script("infra");
  onTestFinished(() => infra.stop());
  await until(() => existsSync(envFile));
  const env = infraEnv();

  for (const [roles, settings] of [
    [["standalone"], {}],
    [["api", "poller", "worker"], env],
  ]) {
    const services = await Promise.all(
      roles.map((role) => startProcess(join(app, "node_modules/.bin/belfry"), [role], settings, app)),
    );
    onTestFinished(() => Promise.all(services.map((service) => service.stop())));
    const [{ api }] = await Promise.all(services.map((service) => service.ready()));
    const queue = api.queue(basename(app));
    expect((await queue.create({ id: "a", target: { url: receiver.target().url } })).status).toBe(201);
    await queue.reaches("a", "succeeded");
    expect((await api.send("GET", "/docs")).status).toBe(200);
    await Promise.all(services.map((service) => service.stop()));
  }
  await infra.stop("SIGINT");
  await expectPortsFree(env);
});
