import { rmSync } from "node:fs";
import { command } from "@belfry/tests/command";
import { newNamespace, startService } from "@belfry/tests/processes";
import { buildRelease } from "@belfry/tests/release";
import { scratchDir, startNativeServers } from "@belfry/tests/servers";
import { until } from "@belfry/tests/until";
import { Redis } from "ioredis";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { assertClean, check } from "../faults/checker.ts";
import { SEED } from "../faults/random.ts";
import { restartableService } from "../faults/rig.ts";
import { underSchedules } from "../faults/schedules.ts";
import { startWorkload } from "../faults/workload.ts";

const dir = scratchDir();
const OLD = { program: await buildRelease("0.1.0", dir) };
const servers = await startNativeServers();
afterAll(async () => {
  await servers.stop();
  rmSync(dir, { recursive: true });
});

/** An installation of 0.1.0, with one of each service. */
async function released() {
  const [env, logs, all] = [{ ...servers.env, BELFRY_NAMESPACE: newNamespace() }, [], []];
  onTestFinished(() => Promise.all(all.map(({ process }) => process.stop("SIGKILL"))));
  async function add(role, options?) {
    const service = await restartableService(role, env, logs);
    all.push(service);
    await service.start({}, options);
    return service;
  }
  const [api, poller, worker] = await Promise.all(["api", "poller", "worker"].map((role) => add(role, OLD)));
  return {
    env,
    add,
    services: { api, poller, worker },
    output: () => logs.map((output) => output()).join(""),
    upgrade: (through = api) => command(["upgrade"], { BELFRY_URL: through.api.url }),
  };
}

test.each([
  ["api, poller, worker", {}],
  ["worker, poller, api", { rate: { limit: 1000, per: "1s" }, concurrency: 200 }],
])(
  "0.1.0 is replaced in the order %s and upgraded, under load, and nothing is lost, early or repeated",
  async (order, limits) => {
    const { env, add, services, output, upgrade } = await released();
    const apis = [services.api.api];
    const load = await startWorkload(apis, { limits, isFormat1: true });
    onTestFinished(load.close);
    await underSchedules({ apis }, async () => {
      for (const role of order.split(", ")) {
        await load.flows();
        // As in a rolling update, both releases serve the role for a while.
        const beside = await add(role);
        await load.flows();
        await services[role].process.stop();
        await services[role].start();
        await beside.process.stop();
      }
      const straggler = await add("worker", OLD);
      await load.flows();
      expect(await upgrade()).toMatchObject({
        exit: 1,
        stderr: expect.stringContaining(`the worker with pid ${straggler.process.pid}`),
      });
      await straggler.process.stop();
      expect(await upgrade()).toMatchObject({ exit: 0, stdout: "The store now has format 2.\n" });
      await load.flows();
    });
    const verdict = check(await load.finish());
    assertClean(verdict, SEED, { isFormat1: true });
    expect(verdict.repeats).toBe(0);
    expect(output()).not.toMatch(/"level":"(error|fatal)"/);

    for (const role of ["api", "poller", "worker", "standalone"]) {
      const refusing = await startService(role, env, OLD);
      await refusing.exited;
      expect(refusing.output()).toMatch(/"fatal".*The store has format 2/);
    }
  },
);

test("a poller and a worker of 0.1.0 that thaw after an upgrade hold up nothing", async () => {
  const { add, services, upgrade } = await released();
  const [api] = await Promise.all(["api", "worker"].map((role) => add(role)));
  const signal = (name) => [services.poller, services.worker].map(({ process: { pid } }) => process.kill(pid, name));
  signal("SIGSTOP");
  await until(async () => (await upgrade(api)).exit === 0);
  // One that ran before the upgrade would keep its etcd keys of format 1, and might leave the old poller no partition.
  await add("poller");
  signal("SIGCONT");
  const load = await startWorkload([api.api]);
  onTestFinished(load.close);
  await until(() => [services.poller, services.worker].every(({ process }) => process.output().includes("WRONGTYPE")));
  await until(() => load.history.tasks.length > 1000);
  assertClean(check(await load.finish()), SEED);
  expect((await command(["doctor"], { BELFRY_URL: api.api.url })).stdout).toContain("Stop the processes of 0.1.0");
});

test("an api of 0.1.0 that was left running can change nothing after an upgrade", async () => {
  const { env, add, services, upgrade } = await released();
  const old = services.api.api;
  const [queue, target] = [old.queue("q"), { url: "http://127.0.0.1:1/" }];
  await queue.configure({ target, retry: { maxAttempts: 1 } });
  await queue.createAll([{ id: "waiting", delay: "1h" }, { id: "dead" }]);
  await queue.reaches("dead", "dead");
  await queue.schedule("s", { every: "1h" });
  await old.queue("empty").configure({});
  const key = (await old.send("POST", "/v1/keys", { name: "n", queues: ["*"], access: "read" })).body;
  await Promise.all([services.poller.process.stop(), services.worker.process.stop()]);
  const today = await add("api");
  expect((await upgrade(today)).exit).toBe(0);
  await today.process.stop();

  const redis = new Redis(env.BELFRY_REDIS_URL);
  onTestFinished(() => redis.disconnect());
  async function contents() {
    // A barrier's value means nothing.
    const names = (await redis.keys(`${env.BELFRY_NAMESPACE}:*`)).filter((name) => !name.endsWith(":barrier")).sort();
    return Promise.all(names.map(async (name) => [name, (await redis.dumpBuffer(name)).toString("hex")]));
  }
  const before = await contents();
  const bodies = {
    createTask: { target },
    createTasks: { tasks: [{ target }] },
    putTask: { target },
    moveTask: { delay: "0s" },
    cancelTasks: { all: true },
    redriveTasks: { all: true },
    purgeTasks: { state: "dead" },
    patchQueue: { timeout: "1s" },
    putSchedule: { every: "1m", target },
    putSchedules: { schedules: [{ id: "t", every: "1m", target }] },
    deleteSchedules: { ids: ["s"] },
    createKey: { name: "m", queues: ["*"], access: "manage" },
  };
  const writes = Object.entries((await old.send("GET", "/openapi.json")).body.paths)
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, { operationId }]) => ({ path, method, operationId })),
    )
    .filter(({ method, operationId }) => method !== "get" && operationId !== "previewSchedule");
  expect(writes.length).toBeGreaterThan(20);
  for (const { path, method, operationId } of writes) {
    const id =
      { redriveTask: "dead", revokeKey: key.id }[operationId] ?? (path.includes("schedules") ? "s" : "waiting");
    const send = (name) =>
      old.send(
        method.toUpperCase(),
        path.replace("{queue}", name).replace("{id}", id) + (operationId === "deleteQueue" ? "?force=true" : ""),
        bodies[operationId],
      );
    expect((await send("q")).status, operationId).toBe(500);
    await send("new");
  }
  expect((await old.queue("empty").send("DELETE", "")).status).toBe(500);
  expect(await contents()).toEqual(before);
});
