import { command } from "@belfry/tests/command";
import { startService } from "@belfry/tests/processes";
import { until } from "@belfry/tests/until";
import { expect, onTestFinished, test } from "vitest";
import { startProxy } from "../faults/proxy.ts";
import { olderStore } from "./older-store.ts";

// Release 0.1.0 itself takes part in live.slow.test.ts.
async function standingBy(env) {
  const service = await startService("standalone", env);
  onTestFinished(() => service.stop("SIGKILL"));
  await until(() => service.output().includes("belfry upgrade"));
  return service;
}

test("beside an older worker a service stands by and writes nothing, until the admin has it upgrade", async () => {
  const store = await olderStore();
  await store.keepReporting();
  const before = await store.contents();
  const service = await standingBy({ ...store.env, BELFRY_START_PAUSED: "true", BELFRY_SECRETS_KEY: "k".repeat(32) });
  const admin = service.api.as("admin");
  const run = (name, BELFRY_API_KEY = "admin") => command([name], { BELFRY_URL: service.api.url, BELFRY_API_KEY });
  expect([await service.probe("/healthz"), await service.probe("/readyz")]).toEqual([200, 503]);
  expect((await admin.queue("orders").create({})).body).toMatchObject({
    status: 503,
    detail: expect.stringContaining("belfry upgrade"),
  });
  expect(await run("status")).toMatchObject({ exit: 4, stderr: expect.stringContaining("belfry upgrade") });
  expect((await run("upgrade", "wrong")).exit).toBe(5);
  expect(await store.contents()).toEqual(before);

  expect(await run("upgrade")).toMatchObject({ exit: 0, stdout: "The store now has format 3.\n" });
  await service.ready();
  expect((await admin.send("POST", "/v1/cluster/upgrade")).body).toEqual({ format: 3, previousFormat: 3 });
  expect((await admin.pages("/v1/audit?")).filter(({ action }) => action === "cluster.upgrade")).toMatchObject([
    { key: "admin", detail: { format: 3, previousFormat: 1 } },
  ]);
  expect((await admin.send("GET", "/metrics")).text).toContain("belfry_store_format 3");
  expect((await admin.send("GET", "/v1/overview")).body.paused).toBe(true);
  await until(async () => /warning +release: .* 0\.1\.0 and .*\n +Stop the older/.test((await run("doctor")).stdout));
  const { secret } = (await admin.send("POST", "/v1/keys", { name: "n", queues: ["*"], access: "manage" })).body;
  expect((await run("upgrade", secret)).exit).toBe(5);
});

test("with the services' settings the command needs no api, and no other command migrates", async () => {
  const store = await olderStore();
  await store.keepReporting();
  const before = await store.contents();
  const run = (args, more?) => command(args, { ...store.env, BELFRY_URL: "http://127.0.0.1:1", ...more });
  expect((await run(["doctor"])).stdout).toMatch(/warning +format: .*\n.*belfry upgrade/);
  for (const [more, why] of [
    [{ BELFRY_PARTITIONS: "8" }, "created with 64 partitions"],
    [{ BELFRY_NAMESPACE: "mistyped" }, "no store in the namespace mistyped"],
  ])
    expect(await run(["upgrade"], more)).toMatchObject({ exit: 2, stderr: expect.stringContaining(why) });
  expect([await store.contents(), await store.redis.keys("mistyped:*")]).toEqual([before, []]);

  const service = await standingBy(store.env);
  expect((await run(["upgrade", "--json"])).json).toEqual({ format: 3, previousFormat: 1 });
  await service.ready();

  await store.redis.set(store.meta("format"), '{"version":4,"partitions":64}');
  expect(await run(["upgrade"])).toMatchObject({ exit: 2, stderr: expect.stringMatching(/format 4.*format 3/) });
});

test("a service goes on standing by through an outage of Redis", async () => {
  const store = await olderStore();
  await store.keepReporting();
  const url = new URL(store.env.BELFRY_REDIS_URL);
  const link = await startProxy(Number(url.port));
  onTestFinished(link.close);
  const service = await standingBy({ ...store.env, BELFRY_REDIS_URL: `redis://127.0.0.1:${link.port}` });
  link.silence();
  await until(() => service.output().includes("is unavailable"));
  link.mend();
  await until(() => service.output().includes("is available"));
  expect([service.isRunning(), await service.probe("/readyz")]).toEqual([true, 503]);
  expect((await command(["upgrade", "--json"], store.env)).json).toEqual({ format: 3, previousFormat: 1 });
  await service.ready();
});

test("a service that stands by stops when it is told to, and leaves the store as it was", async () => {
  const store = await olderStore();
  await store.keepReporting();
  const before = await store.contents();
  const service = await standingBy(store.env);
  await service.stop();
  expect([await store.contents(), /fatal/.test(service.output())]).toEqual([before, false]);
});
