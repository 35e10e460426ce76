import { limits } from "@belfry/shared/model";
import { appendAudit, readAudit } from "@belfry/shared/store";
import { command } from "@belfry/tests/command";
import { useBelfry } from "@belfry/tests/fixture";
import { openStore } from "@belfry/tests/store";
import { range } from "@belfry/tests/until";
import { expect, onTestFinished, test } from "vitest";

const belfry = useBelfry("standalone", { BELFRY_ADMIN_KEY: "admin" });
const keyless = useBelfry("standalone", { BELFRY_TEST_CLOCK: "true" });

async function keyFor(name, queue, access) {
  return belfry.api.as(
    (await belfry.admin.send("POST", "/v1/keys", { name, queues: [queue.name], access })).body.secret,
  );
}

test("a task says who last cancelled, moved, replaced or redrove it, through its attempts", async () => {
  const queue = await belfry.queue(({ id }) => (id === "redriven" ? 410 : 200));
  const theirs = (await keyFor('the "é" team', queue, "write")).queue(queue.name);
  const sinceMs = Date.now() - 1000;
  await queue.createAll([
    ...["cancelled", "moved", "replaced", "bulk"].map((id) => ({ id, delay: "1h" })),
    { id: "redriven" },
  ]);
  expect((await queue.reaches("redriven", "dead")).changedBy).toBeUndefined();
  await Promise.all([
    theirs.cancel("cancelled"),
    theirs.move("moved", { delay: "0s" }),
    theirs.put("replaced", { payload: 2 }),
  ]);
  await queue.redrive("redriven");
  await theirs.send("POST", "/tasks/cancel", { ids: ["bulk"] });
  await queue.counted({ succeeded: 2, dead: 1 });

  const changes = Object.fromEntries((await queue.list()).map(({ id, changedBy }) => [id, changedBy]));
  const key = 'the "é" team';
  expect(changes).toMatchObject({
    cancelled: { action: "cancel", key },
    bulk: { action: "cancel", key },
    moved: { action: "move", key },
    replaced: { action: "replace", key },
    redriven: { action: "redrive", key: "admin" },
  });
  expect(Date.parse(changes.moved.at)).toBeGreaterThan(sinceMs);
  await queue.cancel("cancelled");
  expect((await queue.get("cancelled")).body.changedBy).toEqual(changes.cancelled);
  expect((await queue.create({ id: "cancelled", delay: "1h" })).body.changedBy).toBeUndefined();
});

test("every change to a queue, group, schedule or secret and every bulk action is in the trail and the log", async () => {
  const queue = await belfry.queue();
  const past = { from: "2020-01-01T00:00Z", to: "2020-01-01T00:00Z" };
  const steps = [
    ["queue.update", "PATCH", "", { concurrency: 5, onFailure: { url: `${queue.target.url}?hush` } }],
    [undefined, "PATCH", "", { concurrency: 5 }],
    [undefined, "PUT", "?dryRun=true", {}],
    ["queue.pause", "POST", "/pause"],
    ["queue.resume", "POST", "/resume"],
    ["secret.rotate", "POST", "/signing-secrets/rotate"],
    ["group.update", "PUT", "/groups/g", { concurrency: 2 }],
    ["group.pause", "POST", "/groups/g/pause"],
    ["group.resume", "POST", "/groups/g/resume"],
    ["group.reset", "DELETE", "/groups/g"],
    ["schedule.create", "PUT", "/schedules/s", { every: "1d" }],
    [undefined, "PUT", "/schedules/s", { every: "1d" }],
    ["schedule.update", "PUT", "/schedules/s", { every: "2d", payload: "hush" }],
    ...["pause", "resume", "trigger"].map((verb) => [`schedule.${verb}`, "POST", `/schedules/s/${verb}`]),
    ["schedule.backfill", "POST", "/schedules/s/backfill", past],
    ["schedule.delete", "DELETE", "/schedules/s"],
    ["schedules.put", "POST", "/schedules/batch", { schedules: [{ id: "t", every: "1d" }] }],
    ["schedules.delete", "POST", "/schedules/delete", { ids: range(1000) }],
    [undefined, "POST", "/tasks/cancel", { all: true, dryRun: true }],
    ["tasks.cancel", "POST", "/tasks/cancel", { tag: "t" }],
    ["tasks.redrive", "POST", "/tasks/redrive", { all: true }],
    ["tasks.purge", "POST", "/tasks/purge", { state: "dead" }],
    ["queue.delete", "DELETE", "?force=true"],
  ];
  for (const [, ...request] of steps) expect((await queue.send(...request)).status, String(request)).toBeLessThan(300);

  const entries = (await belfry.admin.pages(`/v1/audit?queue=${queue.name}&limit=7`)).reverse();
  expect(entries.map(({ action }) => action)).toEqual(["queue.create", ...steps.flatMap(([action]) => action ?? [])]);
  const about = { at: expect.any(String), key: "admin", queue: queue.name };
  const detail = { changed: ["concurrency", "onFailure"], settings: { concurrency: 5 } };
  expect(entries[1]).toEqual({ ...about, action: "queue.update", detail });
  expect(entries.find(({ action }) => action === "schedules.delete").detail).toEqual({ count: 0, isPartial: true });
  expect(entries.find(({ action }) => action === "schedules.put").detail).toEqual({ created: 1, replaced: 0, id: "t" });
  expect(entries.find(({ action }) => action === "schedule.update").detail.changed).toEqual(["every", "payload"]);
  expect(entries.at(-2).detail).toEqual({ state: "dead", count: 0 });
  const logged = belfry
    .output()
    .match(/.*"audit".*/g)
    .map((line) => JSON.parse(line).audit);
  expect(logged.filter((entry) => entry.queue === queue.name)).toHaveLength(entries.length);
});

test("a key sees the entries of the queues that it manages, by key and by time", async () => {
  const [queue, other] = [await belfry.queue(), await belfry.queue()];
  const [manager, writer] = [await keyFor("manager", queue, "manage"), await keyFor("writer", queue, "write")];
  await manager.queue(queue.name).send("POST", "/pause");
  const [pause, create] = await manager.pages("/v1/audit?");
  expect([pause, create]).toMatchObject([{ key: "manager" }, { action: "queue.create" }]);
  expect(await manager.pages("/v1/audit?limit=1")).toHaveLength(2);
  expect(await manager.pages(`/v1/audit?to=${create.at}`)).toEqual([create]);
  expect(await belfry.admin.pages(`/v1/audit?from=${pause.at}`)).toEqual([pause]);
  expect((await writer.send("GET", "/v1/audit")).status).toBe(403);
  expect((await manager.send("GET", `/v1/audit?queue=${other.name}`)).status).toBe(403);

  const run = async (...args) =>
    (await command([...args, "--json"], { BELFRY_URL: belfry.api.url, BELFRY_API_KEY: "admin" })).json;
  expect(await run("audit", "--key", "manager")).toEqual([pause]);
  const [{ detail }] = (await run("audit")).filter(({ action }) => action === "key.create");
  for (const expiresAt of ["2090-01-01T00:00Z", null]) {
    await belfry.admin.send("PATCH", `/v1/keys/${detail.id}`, { expiresAt });
    expect((await run("audit"))[0].detail.changed).toEqual(["expiresAt"]);
  }
  await run("keys", "revoke", detail.id);
  expect((await run("audit"))[0]).toMatchObject({ action: "key.revoke", queue: null, detail: { name: "writer" } });
});

test("where there are no keys the key is null, and entries end after 90 days", async () => {
  const queue = await keyless.queue();
  await queue.create({ id: "a", delay: "1h" });
  expect((await queue.cancel("a")).body.changedBy.key).toBeNull();
  await keyless.api.send("POST", "/v1/clock/advance", { by: "89d" });
  expect(await keyless.api.pages("/v1/audit?")).toMatchObject([{ key: null }]);
  await keyless.api.send("POST", "/v1/clock/advance", { by: "2d" });
  expect(await keyless.api.pages("/v1/audit?")).toEqual([]);
});

test("a trail keeps its newest entries, a flood of one spares the other, and a search goes on past many", async () => {
  const store = await openStore(belfry.env.BELFRY_REDIS_URL);
  onTestFinished(() => store.redis.close());
  const entry = (action) => ({ key: null, action, queue: null, detail: {} });
  await appendAudit(store, "audit", [entry("key.create")]);
  for (const _ of range(limits.auditEntries / 250 + 1))
    await appendAudit(
      store,
      "audit_of_work",
      range(250).map(() => entry("schedule.create")),
    );
  const key = store.keys.meta("audit_of_work");
  expect(await store.redis.command(key, "zcard", key)).toBe(limits.auditEntries);

  const pages = [{ found: [], next: Number.MAX_SAFE_INTEGER }];
  while (pages.at(-1).next)
    pages.push(
      await readAudit(store, {
        accepts: ({ action }) => action === "key.create",
        before: pages.at(-1).next,
        limit: 10,
      }),
    );
  expect([pages.length > 5, pages.flatMap(({ found }) => found).length]).toEqual([true, 1]);
});
