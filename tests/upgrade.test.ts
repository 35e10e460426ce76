import { command } from "@belfry/tests/command";
import { useBelfry } from "@belfry/tests/fixture";
import { deploy, newNamespace } from "@belfry/tests/processes";
import { Redis } from "ioredis";
import { expect, inject, onTestFinished, test } from "vitest";
import manifest from "../package.json" with { type: "json" };

// Release 0.1.0 itself takes part in tests/slow/upgrade.test.ts.
const belfry = useBelfry("standalone");

async function onFormat1() {
  const [namespace, redis] = [newNamespace(), new Redis(inject("servers").BELFRY_REDIS_URL)];
  await redis.set(`${namespace}:{meta}:format`, '{"version":1,"partitions":64}');
  const old = await deploy("standalone", inject("servers"), { BELFRY_NAMESPACE: namespace, BELFRY_ADMIN_KEY: "admin" });
  onTestFinished(() => Promise.all([old.stop(), redis.disconnect()]));
  const env = { BELFRY_URL: old.api.url, BELFRY_API_KEY: "admin" };
  return { ...old, admin: old.api.as("admin"), redis, namespace, run: (...args) => command(args, env) };
}

test("a new store has format 2, and each process says its version", async () => {
  const { version } = manifest;
  await expect
    .poll(async () => (await belfry.api.send("GET", "/v1/cluster")).body)
    .toMatchObject({ format: 2, pollers: [{ version }], workers: [{ version }] });
  expect((await belfry.api.send("POST", "/v1/cluster/upgrade")).body).toEqual({ format: 2, previousFormat: 2 });
});

test("an upgrade keeps settings, pauses, keys and tasks, and only the admin may run it", async () => {
  const { api, admin, run, output } = await onFormat1();
  const [queue, target] = [admin.queue("q"), belfry.receiver.target()];
  await queue.configure({ target: { url: target.url }, spread: "1h" });
  await queue.send("POST", "/pause");
  await queue.create({ id: "before" });
  const key = (await admin.send("POST", "/v1/keys", { name: "n", queues: ["*"], access: "manage" })).body;
  expect((await admin.send("GET", "/v1/cluster")).body.format).toBe(1);
  expect(output()).toContain("belfry upgrade");
  expect((await run("doctor")).stdout).toMatch(/warning +release: store format 1.*\n.*belfry upgrade/);
  expect((await api.as(key.secret).send("POST", "/v1/cluster/upgrade")).status).toBe(403);

  const refused = (await queue.cancel("before", "?final=true")).body;
  expect(refused).toMatchObject({
    status: 409,
    code: "upgrade_needed",
    detail: expect.stringContaining("belfry upgrade"),
  });

  const newInFormat2 = await Promise.all([
    queue.create({ group: "g" }),
    queue.send("POST", "/tasks/batch", { tasks: [{}, { group: "g" }] }),
    queue.send("POST", "/schedules/batch", { schedules: [{ id: "s", every: "1h", group: "g" }] }),
    ...[
      { cron: "rate(1 hour)" },
      { cron: "CRON_TZ=UTC 0 9 * * *" },
      { rrule: "DTSTART:20900101T090000Z RRULE:FREQ=DAILY" },
    ].map((rule) => queue.schedule("s", rule)),
    queue.configure({ perGroup: { concurrency: 2 } }, "PATCH"),
    queue.cancel("before", "?group=g"),
    queue.send("POST", "/groups/g/pause"),
    ...[{ pull: true, target: null }, { lease: "1m" }, { onSuccess: { url: target.url } }].map((settings) =>
      queue.configure(settings, "PATCH"),
    ),
  ]);
  expect(newInFormat2.filter(({ body }) => body.code !== "upgrade_needed")).toEqual([]);
  expect(JSON.parse((await run("export", "-q", "q")).stdout).id).toBe("before");

  expect(await run("upgrade")).toMatchObject({ exit: 0, stdout: "The store now has format 2.\n" });
  expect((await run("upgrade", "--json")).json).toEqual({ format: 2, previousFormat: 2 });
  expect((await admin.send("GET", "/metrics")).text).toContain("belfry_store_format 2");
  expect(await admin.pages("/v1/keys?")).toMatchObject([{ id: key.id }]);
  // The spread comes from the partition's own copy of the settings.
  expect((await queue.create({ id: "after" })).body.nextAttemptAt).toBeDefined();
  for (const id of ["before", "after"]) await queue.move(id, { delay: "0s", spread: false });
  expect((await queue.get("before")).body.waitingOn).toBe("paused");
  await api.as(key.secret).queue("q").send("POST", "/resume");
  await queue.counted({ succeeded: 2 });
  expect((await queue.cancel("never", "?final=true")).status).toBe(200);
});

test("an upgrade is refused while a process that reports no version is listed, and names it", async () => {
  const { admin, redis, namespace, run } = await onFormat1();
  const member = { id: "worker-old", role: "worker", host: "old-host", pid: 7, clockOffsetMs: 0, partitions: [] };
  const report = () =>
    redis.hset(`${namespace}:{meta}:members`, member.id, JSON.stringify({ ...member, seenAtMs: Date.now() }));
  const reporting = setInterval(report, 200);
  onTestFinished(() => clearInterval(reporting));
  await report();
  expect(await run("upgrade")).toMatchObject({
    exit: 1,
    stderr: expect.stringContaining("the worker with pid 7 on old-host"),
  });
  const { format, workers } = (await admin.send("GET", "/v1/cluster")).body;
  expect([format, workers.find(({ id }) => id === member.id).version]).toEqual([1, "0.1.0"]);
});
