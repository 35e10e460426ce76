import { Belfry } from "@belfry/client";
import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { range, until } from "@belfry/tests/until";
import { expect, test } from "vitest";

const belfry = useBelfry("cluster", { BELFRY_ADMIN_KEY: "admin", BELFRY_PARTITIONS: "8" }, [
  "api",
  "api",
  "poller",
  "worker",
]);

let tenants = 0;
async function tenant(limits, answer?) {
  const [prefix, target] = [`t${tenants++}-`, { url: belfry.receiver.target(answer).url }];
  const { body } = await belfry.admin.send("POST", "/v1/keys", {
    name: prefix,
    queues: [`${prefix}*`],
    access: "manage",
    ...limits,
  });
  const [api, otherApi] = belfry.services.slice(0, 2).map((service) => service.api.as(body.secret));
  const change = (given) => belfry.admin.send("PATCH", `/v1/keys/${body.id}`, given);
  return { ...body, prefix, target, api, otherApi, change, queue: (name) => api.queue(prefix + name) };
}

const statusesOf = ({ body }) => body.results.map(({ status }) => status);

test("a key at its quota of tasks gets no more in by any route, and other keys go on", async () => {
  const one = await tenant({ quota: { tasks: 5 } }, ({ id }) => (id === "dead" ? 410 : 200));
  const [a, b, { target }] = [one.queue("a"), one.queue("b"), one];
  await a.createAll(["dead", "done"].map((id) => ({ id, target })));
  await a.counted({ dead: 1, succeeded: 1 });
  await a.schedule("s", { every: "1d", target });
  const later = (id) => ({ id, delay: "1h", target });
  await until(async () => (await b.send("POST", "/tasks/batch", { tasks: range(9).map(later) })).body.failed === 5);

  const refused = await Promise.all([
    one.queue("new").create({ target }),
    a.put("done", later()),
    a.schedule("other", { every: "1d", target }),
    a.redrive("dead"),
    ...["/tasks/done/replay", "/schedules/s/trigger"].map((path) => a.send("POST", path)),
    ...["redrive", "replay"].map((action) => a.send("POST", `/tasks/${action}`, { all: true })),
    a.send("POST", "/schedules/s/backfill", { from: "2020-01-01T00:00Z", to: "2020-02-01T00:00Z" }),
    one.otherApi.queue(b.name).create({ target }),
  ]);
  expect(refused.map(({ status, body }) => `${status} ${body.code}`)).toEqual(refused.map(() => "429 quota_exceeded"));
  expect([(await b.create(later(0))).status, (await b.put(1, later())).status]).toEqual([200, 200]);
  expect((await belfry.admin.queue(b.name).create({ target })).status).toBe(201);

  await one.change({ quota: { tasks: 8 } });
  await b.counted({ succeeded: 1 });
  await a.send("POST", "/pause");
  const stretch = { from: "2020-01-01T00:00Z", to: "2020-02-01T00:00Z" };
  await until(
    async () =>
      (await a.send("POST", "/schedules/s/backfill", stretch)).status === 429 && (await a.counts()).scheduled === 3,
  );
});

test("requests that race each other make no more queues than the quota", async () => {
  const one = await tenant({ quota: { queues: 3 } });
  const making = range(12).map((n) => {
    const queue = (n % 2 ? one.api : one.otherApi).queue(one.prefix + n);
    return n % 3 ? queue.create({ target: one.target }) : queue.configure({});
  });
  expect(
    (await Promise.all(making))
      .map(({ status }) => status)
      .sort()
      .join(),
  ).toBe(`201,201,201${",429".repeat(9)}`);
  expect((await one.queue("closed").cancel("a", "?final=true")).status).toBe(429);
  const [kept] = await one.api.pages("/v1/queues?");
  await one.api.send("DELETE", `/v1/queues/${kept.name}?force=true`);
  expect((await one.queue("again").configure({})).status).toBe(201);
});

test("a rate holds across apis, counts a batch's items, and puts off no report", async () => {
  const one = await tenant({ quota: { rate: { limit: 10, per: "1h" } } });
  const queue = one.queue("a");
  await queue.configure({ pull: true });
  expect(statusesOf(await queue.send("POST", "/tasks/batch", { tasks: [{}, {}, {}] }))).toEqual([201, 201, 201]);
  const [{ token }] = await queue.take();
  const tasks = range(7).map(() => ({}));
  expect(statusesOf(await one.otherApi.queue(queue.name).send("POST", "/tasks/batch", { tasks })).join()).toBe(
    "201,201,201,201,201,429,429",
  );
  const { status, headers, body } = await queue.create({});
  expect([status, body.code, Math.round(headers["retry-after"] / 600)]).toEqual([429, "quota_exceeded", 6]);
  expect((await one.api.report("succeed", { token })).status).toBe(200);
  expect((await belfry.admin.send("GET", "/metrics")).text).toMatch(
    /belfry_quota_refusals_total\{quota="rate"\} [1-9]/,
  );

  expect((await one.change({ quota: { rate: null, tasks: 99 } })).body.quota).toEqual({ tasks: 99 });
  expect((await queue.create({})).status).toBe(201);
});

test("the client waits for a rate, and keeps a group's order", async () => {
  const one = await tenant({ quota: { rate: { limit: 10, per: "100ms" } } });
  const queue = new Belfry({ url: belfry.api.url, apiKey: one.secret }).queue(`${one.prefix}a`);
  await queue.put({ pull: true });
  await queue.tasks.createMany(range(45).map((id) => ({ id, group: "g", runAt: 1e12 })));
  expect((await belfry.admin.queue(`${one.prefix}a`).list("group=g")).map(({ id }) => Number(id))).toEqual(range(45));
});

test("a key shows its last use, and is refused once it has expired", async () => {
  const one = await tenant({ expiresAt: "2099-01-01 12:00", timezone: "Europe/Berlin" });
  expect(one).toMatchObject({ expiresAt: "2099-01-01T11:00:00.000Z", lastUsedAt: null });
  expect((await one.otherApi.send("GET", "/v1/me")).body.expiresAt).toBe(one.expiresAt);
  await until(async () => (await belfry.admin.pages("/v1/keys?")).find(({ id }) => id === one.id).lastUsedAt);

  await one.change({ expiresAt: Date.now() - 1000 });
  expect((await one.api.send("GET", "/v1/me")).body.detail).toMatch(/expired/);
  await until(async () => (await one.otherApi.send("GET", "/v1/me")).status === 401);
  expect((await one.change({ expiresAt: null })).body).not.toHaveProperty("expiresAt");
  expect((await one.api.send("PATCH", `/v1/keys/${one.id}`, { quota: null })).status).toBe(403);
  expect(refusedFields(await one.change({ access: "read", expiresAt: "soon" }))).toEqual(["access"]);
  expect(refusedFields(await one.change({ expiresAt: "soon" }))).toEqual(["expiresAt"]);
});
