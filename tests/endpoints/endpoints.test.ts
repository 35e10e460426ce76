import { QUICK_RETRY, refusedFields, useBelfry } from "@belfry/tests/fixture";
import { range, until } from "@belfry/tests/until";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone", { BELFRY_ADMIN_KEY: "admin" });

const ON_LOOPBACK = { allowedTargets: ["127.0.0.1"] };

async function endpointIn(queue, name, answer?, settings = {}) {
  const target = belfry.receiver.target(answer);
  const send = (method, path = "", body?) => queue.send(method, `/groups/${name}${path}`, body);
  const reply = await send("PUT", "", { target: { url: target.url }, ...settings });
  expect(reply.status, reply.text).toBe(200);
  return Object.assign(target, {
    send,
    view: async () => (await send("GET")).body,
    secrets: async () => (await send("GET", "/signing-secrets")).body.secrets,
    task: async (id) => (await queue.send("GET", `/tasks/${id}?group=${name}`)).body,
  });
}

const isSignedBy = (secret, { body, headers }) => {
  try {
    new Webhook(secret).verify(body, headers);
    return true;
  } catch {
    return false;
  }
};

test("each endpoint gets its group's tasks, signed with its own secret and no other", async () => {
  const callbacks = belfry.receiver.target();
  const queue = await belfry.queue(undefined, { ...ON_LOOPBACK, onSuccess: { url: callbacks.url } });
  const [a, b] = await Promise.all(["a", "b"].map((name) => endpointIn(queue, name)));
  await queue.createAll(["a", "b", "c", undefined].map((group) => ({ group, payload: { group } })));
  await queue.counted({ succeeded: 4 });
  const secrets = [await a.secrets(), await b.secrets(), await queue.secrets()].flat();
  const signers = (delivery) => secrets.flatMap((secret, index) => (isSignedBy(secret, delivery) ? index : []));
  expect([a, b, queue.target].map(({ deliveries }) => deliveries.map(signers))).toEqual([[[0]], [[1]], [[2], [2]]]);
  expect((await callbacks.received(4)).flatMap(signers)).toEqual([2, 2, 2, 2]);

  const { body } = await a.send("POST", "/signing-secrets/rotate");
  expect(body.secrets).toEqual([expect.any(String), secrets[0]]);
  await a.send("PATCH", "", { concurrency: 2 });
  await queue.create({ group: "a", payload: 1 });
  const [, delivery] = await a.received(2);
  expect(body.secrets.map((secret) => isSignedBy(secret, delivery))).toEqual([true, true]);
});

test("a group's target must be public, unless the queue's allowedTargets says otherwise", async () => {
  const queue = await belfry.queue();
  const refused = await queue.send("PUT", "/groups/a", { target: { url: queue.target.url } });
  expect([refusedFields(refused), refused.body.detail]).toEqual([
    ["target"],
    expect.stringContaining("allowedTargets"),
  ]);
  expect(refusedFields(await queue.send("PUT", "/groups/a", { target: { topic: "t" } }))).toEqual(["target"]);
  expect(refusedFields(await queue.configure({ allowedTargets: ["public"] }, "PATCH"))).toEqual(["target"]);
  expect(refusedFields(await queue.configure({ allowedTargets: ["10.0.*"] }, "PATCH"))).toEqual(["allowedTargets.0"]);

  await queue.configure(ON_LOOPBACK, "PATCH");
  const [a, elsewhere] = [await endpointIn(queue, "a"), { url: "http://127.0.0.2:9/" }];
  expect(refusedFields(await queue.create({ target: elsewhere }))).toEqual(["target.url"]);
  expect(refusedFields(await queue.create({ onFailure: elsewhere }))).toEqual(["onFailure.url"]);
  expect(refusedFields(await queue.schedule("s", { every: "1h", target: elsewhere }))).toEqual(["target.url"]);

  await queue.configure({ allowedTargets: null }, "PATCH");
  await queue.create({ id: "late", group: "a" });
  await queue.counted({ dead: 1 });
  expect([(await a.task("late")).endReason, a.deliveries]).toEqual(["forbidden", []]);
});

test("a stranger cannot snooze, keep an attempt open, or ask for more than the longest wait", async () => {
  const queue = await belfry.queue(undefined, { ...ON_LOOPBACK, lease: "1m", retry: QUICK_RETRY });
  const a = await endpointIn(queue, "a", ({ attempt, response }) => {
    response.writeHead(attempt === 1 ? 503 : 202, { "belfry-snooze": "3650d", "retry-after": "80000" }).end();
  });
  await queue.create({ id: 1, group: "a" });
  await queue.counted({ succeeded: 1 });
  expect(a.deliveries.map(({ headers }) => headers["belfry-attempt-token"])).toEqual([undefined, undefined]);
});

test("where the queue has no target, only a group that has one takes tasks, and it keeps that while it has work", async () => {
  const queue = await belfry.queue(undefined, { ...ON_LOOPBACK, target: null });
  const a = await endpointIn(queue, "a");
  for (const query of ["", "?dryRun=true"]) {
    const tasks = ["a", "b", undefined].map((group) => ({ id: 1, group, delay: "1h" }));
    const schedules = tasks.map(({ group }) => ({ id: 1, group, every: "1h" }));
    for (const [kind, items] of Object.entries({ tasks, schedules })) {
      const { body } = await queue.send("POST", `/${kind}/batch${query}`, { [kind]: items });
      expect(body.results.map(({ status }) => status)).toEqual([query ? 200 : 201, 400, 400]);
    }
  }
  const takings = () => Promise.all([a.send("DELETE"), a.send("PUT", "", {}), a.send("PATCH", "", { target: null })]);
  expect((await takings()).map(({ body }) => body.code)).toEqual(range(3).map(() => "group_not_empty"));
  await queue.cancel(1, "?group=a");
  expect((await a.send("DELETE")).status).toBe(409);
  await queue.send("DELETE", "/schedules/1?group=a");
  expect((await takings()).map(({ status }) => status)).toEqual([200, 200, 200]);
  expect([await a.secrets(), await belfry.admin.pages(`/v1/queues/${queue.name}/groups?`)]).toEqual([[], []]);
});

test("changes that race each other all hold", async () => {
  const queue = await belfry.queue(undefined, ON_LOOPBACK);
  const [a] = await Promise.all(range(20).map((name) => endpointIn(queue, name)));
  const rotations = range(3).map(() => a.send("POST", "/signing-secrets/rotate"));
  await Promise.all([
    ...rotations,
    a.send("PATCH", "", { concurrency: 3 }),
    a.send("PATCH", "", { pauseOnDead: true }),
  ]);
  expect(await a.view()).toMatchObject({ concurrency: 3, pauseOnDead: true, target: { url: a.url } });
  expect(await a.secrets()).toHaveLength(4);
});

test.each([1, 4])(
  "an open breaker lets one probe through in each cooldown, at a concurrency of %i",
  async (concurrency) => {
    const breaker = { failures: 2, cooldown: "300ms" };
    const queue = await belfry.queue(undefined, {
      ...ON_LOOPBACK,
      retry: QUICK_RETRY,
      perGroup: { concurrency, breaker },
    });
    const [down, up] = [await endpointIn(queue, "down", () => 500), await endpointIn(queue, "up")];
    await queue.createAll(range(60).map((id) => ({ id, group: id % 2 ? "up" : "down" })));
    await up.received(30);
    expect(await until(async () => (await down.view()).breakerOpenedAt && down.view())).toMatchObject({
      paused: false,
    });
    const probes = (await down.received(concurrency + 5)).slice(concurrency + 1).map(({ atMs }) => atMs);
    expect(probes.slice(1).filter((atMs, index) => atMs - probes[index] < 300)).toEqual([]);

    down.answer = () => 200;
    await queue.counted({ succeeded: 60 });
    expect(
      Object.keys(await down.view())
        .sort()
        .join(),
    ).toBe("group,nextTaskId,paused,target,unfinished");
  },
);

test("a new URL takes the backlog at once, past the breaker and the first task's retry", async () => {
  const perGroup = { breaker: { failures: 1, cooldown: "1h" } };
  const queue = await belfry.queue(undefined, { ...ON_LOOPBACK, retry: { delays: ["1h"] }, perGroup });
  const [old, mended] = [await endpointIn(queue, "a", () => 500), belfry.receiver.target()];
  const secrets = await old.secrets();
  await queue.createAll(range(20).map((id) => ({ id, group: "a" })));
  await until(async () => (await old.view()).nextProbeAt);
  await old.send("PATCH", "", { target: { url: mended.url } });
  expect((await mended.received(20)).map(({ id }) => Number(id))).toEqual(range(20));
  expect([old.deliveries.length, await old.secrets()]).toEqual([1, secrets]);
});

test.each([
  ["failing", { breaker: { failures: 1, cooldown: "1h", pauseAfter: "200ms" } }, 500],
  ["dead", { pauseOnDead: true }, 410],
])("a group is paused as %s, onFailure hears of it, and a test delivery passes", async (reason, perGroup, status) => {
  const callbacks = belfry.receiver.target();
  const settings = { ...ON_LOOPBACK, retry: QUICK_RETRY, perGroup, onFailure: { url: callbacks.url } };
  const queue = await belfry.queue(undefined, settings);
  const a = await endpointIn(queue, "a", () => status);
  await queue.createAll(range(3).map((id) => ({ id, group: "a" })));
  const told = await until(() => callbacks.deliveries.find(({ body }) => body.includes("group.paused")));
  expect(JSON.parse(told.body)).toEqual({ type: "group.paused", queue: queue.name, group: "a", reason });
  expect(isSignedBy((await queue.secrets())[0], told)).toBe(true);
  await belfry.aTurnPasses();
  expect([await a.view(), a.deliveries.length]).toMatchObject([{ paused: true, pausedBecause: reason }, 1]);

  await queue.send("POST", "/pause");
  expect((await a.send("POST", "/test")).body).toMatchObject({ succeeded: false, status, error: `HTTP ${status}` });
  a.answer = () => 200;
  const { body } = await a.send("POST", "/test", { payload: { type: "ping" } });
  expect(a.deliveries[2]).toMatchObject({ body: '{"type":"ping"}', headers: { "webhook-id": body.webhookId } });
  expect([body.succeeded, isSignedBy((await a.secrets())[0], a.deliveries[2])]).toEqual([true, true]);

  await queue.send("POST", "/resume");
  expect((await a.send("POST", "/resume")).body).not.toHaveProperty("pausedBecause");
  await queue.counted({ scheduled: 0, running: 0 });
});

test("a resume closes the breaker of a group that is not paused", async () => {
  const queue = await belfry.queue(({ attempt }) => (attempt === 1 ? 500 : 200), {
    retry: { delays: ["10ms"] },
    perGroup: { breaker: { failures: 1, cooldown: "1h" } },
  });
  await queue.create({ group: "g" });
  await until(async () => (await queue.send("GET", "/groups/g")).body.breakerOpenedAt);
  await queue.send("POST", "/groups/g/resume");
  await queue.counted({ succeeded: 1 });
});

test("a bundle goes to its endpoint, and counts once for its breaker", async () => {
  const settings = {
    bundle: { max: 10 },
    retry: { delays: ["1h"] },
    perGroup: { breaker: { failures: 2, cooldown: "1h" } },
  };
  const queue = await belfry.queue(undefined, { ...ON_LOOPBACK, ...settings });
  const a = await endpointIn(queue, "a", () => 500, { ordered: false });
  await queue.createAll(range(5).map((id) => ({ id, group: "a", runAt: 1e12 })));
  const view = await until(async () => (await a.task(4)).history && a.view());
  expect([view.failingSince, view.breakerOpenedAt, a.deliveries.length]).toEqual([expect.any(String), undefined, 1]);
  await a.send("POST", "/test");
  expect(JSON.parse(a.deliveries[1].body).items).toMatchObject([{ group: "a", payload: { type: "test" } }]);
});

test("credentials are masked, hidden from readers and kept out of the audit trail", async () => {
  const queue = await belfry.queue(undefined, ON_LOOPBACK);
  const echo = belfry.receiver.target(
    ({ headers, response }) => void response.writeHead(500).end(headers.authorization),
  );
  const target = { url: `${echo.url}?token=in-the-url`, headers: { Authorization: "Bearer in-a-header" } };
  const { body } = await queue.send("PUT", "/groups/a", { target });
  expect(body.target).toEqual({ ...target, headers: { Authorization: "********" } });
  expect((await queue.send("POST", "/groups/a/test")).body.response).toBe("********");
  const [secret] = (await queue.send("POST", "/groups/a/signing-secrets/rotate")).body.secrets;

  const key = await belfry.admin.send("POST", "/v1/keys", { name: "w", queues: ["*"], access: "write" });
  const asWriter = belfry.api.as(key.body.secret).queue(queue.name);
  expect((await asWriter.send("GET", "/groups")).body.items[0].target.url).toBe(new URL(echo.url).origin);
  expect((await asWriter.send("GET", "/groups/a/signing-secrets")).status).toBe(403);

  const trail = await belfry.admin.pages(`/v1/audit?queue=${queue.name}`);
  expect(trail.slice(0, 3)).toMatchObject([
    { action: "secret.rotate", detail: { group: "a" } },
    { action: "group.test" },
    { action: "group.update", detail: { group: "a", changed: ["target"] } },
  ]);
  for (const hidden of ["in-the-url", "in-a-header", secret])
    expect(JSON.stringify(trail) + belfry.output()).not.toContain(hidden);
});
