import { rmSync } from "node:fs";
import { command } from "@belfry/tests/command";
import { deploy, startService } from "@belfry/tests/processes";
import { startReceiver } from "@belfry/tests/receiver";
import { buildRelease } from "@belfry/tests/release";
import { scratchDir, startLoneRedis } from "@belfry/tests/servers";
import { range, until } from "@belfry/tests/until";
import { Redis } from "ioredis";
import { afterAll, expect, inject, onTestFinished, test } from "vitest";
import { assertClean, check } from "../faults/checker.ts";
import { SEED } from "../faults/random.ts";
import { underSchedules } from "../faults/schedules.ts";
import { startWorkload } from "../faults/workload.ts";
import { addFormat2, readFormat2, SETTINGS } from "../released/format-2.ts";
import { installRelease, ROLES } from "./installation.ts";
import { contentsOf } from "./older-store.ts";

const dirs = [scratchDir(), scratchDir()];
const PROGRAMS = { "0.1.0": await buildRelease("0.1.0", dirs[0]), "0.2.0": await buildRelease("0.2.0", dirs[1]) };
afterAll(() => dirs.map((dir) => rmSync(dir, { recursive: true })));

async function released(version = "0.1.0") {
  const installation = await installRelease(PROGRAMS[version], inject("servers"));
  onTestFinished(installation.stop);
  return installation;
}

async function loadOn(apis, options?) {
  const load = await startWorkload(apis, options);
  onTestFinished(load.close);
  return load;
}

const probes = (services, path) => Promise.all(services.map(({ process }) => process.probe(path)));
const errorsOf = (services) =>
  services.flatMap(({ process }) => process.output().match(/.*"level":"(error|fatal)".*/g) ?? []);

test.each([
  ["0.1.0", "no limits", {}],
  ["0.2.0", "a rate and a concurrency", { rate: { limit: 1000, per: "1s" }, concurrency: 200 }],
])(
  "beside %s under load with %s, services stand by until the upgrade, and nothing is lost or early",
  async (version, _, limits) => {
    const { env, old, ready, standBy, upgrade } = await released(version);
    const isFormat1 = version === "0.1.0";
    const [api, poller, worker] = old;
    const load = await loadOn([api.api], { limits, isFormat1 });
    const today = await standBy();
    await underSchedules({ apis: [api.api] }, async () => {
      const sinceMs = Date.now();
      // Longer than they would wait for silent ones.
      await load.flows(sinceMs + (limits.rate ? 0 : 11_000));
      expect([await probes(today, "/healthz"), await probes(today, "/readyz")]).toEqual([
        ROLES.map(() => 200),
        ROLES.map(() => 503),
      ]);
      expect(errorsOf(old)).toEqual([]);

      await api.process.stop();
      await load.interrupting(async () => expect((await upgrade()).stdout).toBe("The store now has format 3.\n"));
      await Promise.all([ready(today), api.start()]);
      // The old poller and worker are still there, and hold up nothing.
      await until(() => [poller, worker].every(({ process }) => process.output().includes("WRONGTYPE")));
      await load.flows();
    });
    assertClean(check(await load.finish()), SEED, { isFormat1 });
    expect(errorsOf([api, ...today])).toEqual([]);
    // Until it is released, today's code has the version of the last release.
    if (isFormat1)
      expect((await command(["doctor"], { BELFRY_URL: api.api.url })).stdout).toContain("Stop the older release's");

    for (const role of [...ROLES, "standalone"]) {
      const refusing = await startService(role, env, { program: PROGRAMS[version] });
      await refusing.exited;
      expect(refusing.output()).toMatch(/"fatal".*The store has format 3/);
    }
  },
);

test("services that stand by take over by themselves once 0.1.0 has been silent, and it holds up nothing when it thaws", async () => {
  const { old, ready, standBy } = await released();
  const today = await standBy();
  const signal = (name) => old.slice(1).map(({ process: { pid } }) => process.kill(pid, name));
  signal("SIGSTOP");
  const frozenAtMs = Date.now();
  await ready(today);
  // Their last report may have come a second before, and a busy machine may have delayed the next.
  expect(Date.now() - frozenAtMs).toBeGreaterThan(8000);
  signal("SIGCONT");
  const load = await loadOn([today[0].api]);
  await until(() => old.slice(1).every(({ process }) => process.output().includes("WRONGTYPE")));
  await until(() => load.history.tasks.length > 1000);
  assertClean(check(await load.finish()), SEED);
});

test.each(["memory", "disk"])("open attempts, parked tasks and groups of 0.2.0 go on, in %s", async (kind) => {
  const [server, receiver] = [await startLoneRedis([], kind), await startReceiver()];
  onTestFinished(() => [receiver.close(), server.stop()].at(-1));
  const old = await deploy("standalone", server.env, SETTINGS, [], PROGRAMS["0.2.0"]);
  onTestFinished(old.stop);
  await addFormat2(old.api, receiver, dirs[1]);
  await old.api.send("POST", "/v1/resume");
  await old.api.queue("pulled").create({ id: "with a token" });
  const [{ token }] = await old.api.queue("pulled").take({ lease: "10m" });
  const hook = receiver.target(() => 202);
  await old.api.queue("async").configure({ target: { url: hook.url }, lease: "10m" });
  await old.api.queue("async").create({ id: "accepted" });
  const [{ headers }] = await hook.received();
  await old.api.queue("parked").createAll(range(3000).map((n) => ({ id: `more-${n}` })));
  await until(async () => (await old.api.queue("parked").get("more-2999")).body.waitingOn === "slots");
  await old.api.send("POST", "/v1/pause");
  const shown = await readFormat2(old.api);
  await old.stop();

  expect((await command(["upgrade"], old.env)).exit).toBe(0);
  const { api, stop, output } = await deploy("standalone", server.env, old.env);
  onTestFinished(stop);
  shown.pulled.settings.timeout = "7d";
  expect(await readFormat2(api)).toMatchObject(shown);
  for (const one of [token, headers["belfry-attempt-token"]]) {
    expect((await api.report("heartbeat", { token: one })).status).toBe(200);
    expect((await api.report("succeed", { token: one })).status).toBeLessThan(300);
  }
  await api.queue("pulled").reaches("with a token", "succeeded");
  await api.queue("async").reaches("accepted", "succeeded");
  await api.queue("parked").configure({ target: { url: receiver.target().url } }, "PATCH");
  await api.send("POST", "/v1/resume");
  await api.queue("parked").counted({ succeeded: 3020 });
  expect(output()).not.toMatch(/"level":"error"|has lost/);
});

test.each(["0.1.0", "0.2.0"])(
  "an api of %s that was left running can change nothing after an upgrade",
  async (version) => {
    const { env, old: services, upgrade } = await released(version);
    const old = services[0].api;
    const [queue, target] = [old.queue("q"), { url: "http://127.0.0.1:1/" }];
    await queue.configure({ target, retry: { maxAttempts: 1 } });
    await queue.createAll([{ id: "waiting", delay: "1h" }, { id: "dead" }]);
    await queue.reaches("dead", "dead");
    await queue.schedule("s", { every: "1h" });
    await old.queue("empty").configure({});
    const key = (await old.send("POST", "/v1/keys", { name: "n", queues: ["*"], access: "read" })).body;
    await Promise.all(services.slice(1).map(({ process }) => process.stop()));
    expect(await command(["upgrade"], { BELFRY_URL: old.url })).toMatchObject({
      exit: 1,
      stderr: expect.stringContaining("is of another release"),
    });
    expect((await upgrade()).exit).toBe(0);

    const redis = new Redis(env.BELFRY_REDIS_URL);
    onTestFinished(() => redis.disconnect());
    // A barrier's value means nothing, and nor does the pulse of a process.
    const contents = async () =>
      Object.entries(await contentsOf(redis, env.BELFRY_NAMESPACE)).filter(
        ([name]) => !/:(barrier|pulses)$/.test(name),
      );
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
      // Some of the later routes refuse this request before they come to the store.
      const { status } = await send("q");
      if (version === "0.1.0") expect(status, operationId).toBe(500);
      else if (operationId !== "upgradeCluster") expect(status, operationId).toBeGreaterThanOrEqual(400);
      await send("new");
    }
    expect((await old.queue("empty").send("DELETE", "")).status).toBe(500);
    expect(await contents()).toEqual(before);
  },
);
