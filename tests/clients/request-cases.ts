// What every client does with requests. Each runs these cases, so that they cannot drift apart.
import { BatchError, BelfryError, ConnectionError, RawJson } from "@belfry/client";
import { range, until } from "@belfry/tests/until";
import { expect, test } from "vitest";

async function all(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

/** `clientWith(fetch, options)` is a client whose requests pass through that `fetch`. */
export function requestCases(belfry, clientWith) {
  /** The first request of a client is carried out, and its reply lost. */
  function losingFirstReply() {
    const sent = [];
    const client = clientWith(async (url, request) => {
      const reply = await fetch(url, request);
      if (sent.push(request) === 1) throw new TypeError("fetch failed");
      return reply;
    });
    return { sent, client };
  }

  test("the client covers every route of the OpenAPI document", async () => {
    const called = new Set();
    const client = clientWith((url, request) => {
      called.add(`${request.method} ${new URL(url).pathname}`);
      return fetch(url, request);
    });
    const { url } = belfry.receiver.target(() => 410);
    const queue = client.queue("whole");
    const { tasks, schedules } = queue;
    const dies = () => belfry.admin.queue("whole").reaches("a/b", "dead");
    await queue.put({ target: { url } });
    expect(await queue.update({ concurrency: 2 })).toMatchObject({ concurrency: 2, target: { url } });
    expect([(await queue.pause()).paused, (await queue.resume()).paused]).toEqual([true, false]);
    await client.pause().then(() => client.resume());
    expect((await client.audit().page()).items[0]).toMatchObject({ action: "cluster.resume", key: "admin" });
    expect(await queue.compare({ target: { url } })).toEqual(["concurrency"]);
    await schedules.put("a/b", { cron: "0 0 1 1 *" });
    expect(await schedules.compare("a/b", { cron: "0 0 2 1 *" })).toEqual(["cron"]);
    const stretch = { from: new Date("2020-01-01"), to: new Date("2022-01-01"), dryRun: true };
    expect(await schedules.backfill("a/b", stretch)).toEqual({ count: 3, hasMore: false });
    await schedules.delete("a/b");
    expect(await queue.rotateSigningSecret()).toEqual(await queue.signingSecrets());
    const { version } = await tasks.create({ id: "a/b", runAt: new Date(Date.now() + 60_000), tags: ["t"] });
    expect((await queue.forecast({ step: "1h" }))[0].count).toBe(1);
    await tasks.move("a/b", { delay: "0s" }, { ifMatch: version }).then(dies);
    await tasks.redrive("a/b").then(dies);
    expect((await tasks.redriveMany({ state: "dead" })).count).toBe(1);
    await dies();
    expect(await all(client.findTasks({ tag: "t" }))).toEqual([await tasks.get("a/b")]);
    expect(await all(tasks.errors())).toEqual([{ errorKind: "HTTP 410", count: 1, error: "HTTP 410" }]);
    expect(await tasks.count("no/such tag")).toMatchObject({ counts: { dead: 0 }, exact: true });
    expect((await tasks.purge({ state: "dead" })).count).toBe(1);
    await tasks.put(7, { delay: "1h" });
    expect((await tasks.cancel(7)).state).toBe("cancelled");
    await tasks.createMany(range(2500).map(() => ({ delay: "1h" })));
    expect(await all(tasks.list({ state: "scheduled" }))).toHaveLength(2500);
    const { items, nextCursor: cursor } = await tasks.list({ state: "scheduled" }).page({ limit: 1 });
    expect([...items, ...(await tasks.list({ state: "scheduled" }).page({ cursor, limit: 1 })).items]).toEqual(
      (await tasks.list({ state: "scheduled" }).page({ limit: 2 })).items,
    );
    expect(await tasks.cancelMany({ all: true })).toMatchObject({ count: 2500, hasMore: false });

    await schedules.putMany([{ id: "s", every: "1d", tags: ["t"] }]);
    await schedules.put("other", { cron: "@daily" });
    expect([(await schedules.pause("s")).paused, (await schedules.resume("s")).paused]).toEqual([true, false]);
    expect((await schedules.trigger("s")).id).toBe((await schedules.get("s")).lastTaskId);
    expect(await schedules.runs("other")).toEqual([]);
    await schedules.delete("other");
    expect([
      (await all(schedules.list())).length,
      (await schedules.deleteMany({ tag: "t" })).count,
      (await queue.get()).schedules,
    ]).toEqual([1, 1, 0]);
    const { groups } = queue;
    const inGroup = { group: "a/b?" };
    expect((await groups.pause(inGroup.group)).paused).toBe(true);
    expect(await groups.put(inGroup.group, { concurrency: 2 })).toEqual(await groups.get(inGroup.group));
    await tasks.put("g", { delay: "1h" }, inGroup);
    await tasks.move("g", { delay: "2h" }, inGroup);
    expect(await all(groups.list())).toMatchObject([{ ...inGroup, nextTaskId: "g", concurrency: 2 }]);
    expect(await tasks.cancel("g", inGroup)).toEqual(await tasks.get("g", inGroup));
    expect(await schedules.put("s", { every: "1d" }, inGroup)).toEqual(await schedules.get("s", inGroup));
    await queue.update({ allowedTargets: ["127.0.0.1"] });
    const target = { url: belfry.receiver.target().url };
    expect(await groups.compare("e", { target })).toEqual(["target"]);
    await groups.update("e", { target });
    expect(await groups.rotateSigningSecret("e")).toEqual(await groups.signingSecrets("e"));
    expect((await groups.test("e")).succeeded).toBe(true);
    const succeeds = () => until(async () => (await tasks.get("r", { group: "e" })).state === "succeeded");
    await tasks.create({ id: "r", group: "e" }).then(succeeds);
    await tasks.replay("r", { group: "e" }).then(succeeds);
    expect(await tasks.replayMany({ group: "e" })).toEqual({ count: 1, gone: 0, hasMore: false });
    await succeeds().then(() => groups.reset("e"));
    await groups.reset(inGroup.group);
    await groups.resume(inGroup.group);
    expect(await all(groups.list())).toEqual([]);
    expect(await client.previewSchedule({ every: "1h", count: 2 })).toHaveLength(2);
    const { id } = await client.createKey({ name: "n", queues: ["*"], access: "read" });
    expect(await all(client.listKeys())).toMatchObject([{ id }]);
    expect((await client.updateKey(id, { quota: { tasks: 1 } })).quota).toEqual({ tasks: 1 });
    await client.revokeKey(id);
    expect([(await client.cluster()).workers.length, await client.isReady()]).toEqual([1, true]);
    expect(await client.upgrade()).toEqual({ format: 3, previousFormat: 3 });
    expect([(await client.me()).access, (await client.overview()).minutes.length]).toEqual(["admin", 60]);
    await queue.delete({ force: true });

    await queue.put({ pull: true });
    await tasks.createMany(range(3).map((id) => ({ id })));
    const [first, second, third] = await queue.take({ max: 3, wait: "10s" });
    expect((await client.attempts.heartbeat(first.token, { progress: 1 })).cancelRequested).toBe(false);
    await client.attempts.succeed(first.token, { result: new RawJson("[1]") });
    await client.attempts.fail(second.token, { retry: false });
    await client.attempts.snooze(third.token, { delay: "1h" });
    expect(await tasks.get(first.id)).toMatchObject({ progress: 1, result: [1] });
    expect((await queue.get()).counts).toMatchObject({ succeeded: 1, dead: 1, scheduled: 1 });
    expect((await client.clock()).test).toBe(false);
    await expect(client.advanceClock({ by: "1d" })).rejects.toMatchObject({ code: "not_a_test_clock" });
    await queue.delete({ force: true });
    expect(await all(client.listQueues())).toEqual([]);

    const { paths } = (await belfry.api.send("GET", "/openapi.json")).body;
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
    );
    expect(
      routes.filter(
        (route) => ![...called].some((call) => new RegExp(`^${route.replace(/\{\w+\}/g, "[^/]+")}$`).test(call)),
      ),
    ).toEqual([]);
  });

  test("a group keeps its order when a part of its batch meets an outage", async () => {
    const queue = await belfry.queue();
    let requests = 0;
    const client = clientWith(async (url, request) => {
      if (requests++ > 0) return fetch(url, request);
      const results = range(1000).map(() => ({
        status: 503,
        error: { status: 503, code: "store_unavailable", detail: "" },
      }));
      return Response.json({ results });
    });
    const ids = range(1500).map(String);
    await client.queue(queue.name).tasks.createMany(ids.map((id) => ({ id, group: "g", runAt: "2090-01-01T00:00Z" })));
    expect((await queue.list("group=g&limit=1000")).map(({ id }) => id)).toEqual(ids);
  });

  test("a create whose reply was lost is sent again, and makes one task", async () => {
    const queue = await belfry.queue();
    await losingFirstReply().client.queue(queue.name).tasks.create({ delay: "1h" });
    await losingFirstReply()
      .client.queue(queue.name)
      .tasks.createMany([{ delay: "1h" }, { delay: "1h" }]);
    expect((await queue.counts()).scheduled).toBe(3);
  });

  test("when every try fails, the error has the ids that make trying again safe", async () => {
    const queue = await belfry.queue();
    let requests = 0;
    const losing = (url, request) =>
      fetch(url, request).then((reply) => (++requests === 1 ? reply : Promise.reject(new TypeError("fetch failed"))));
    const { tasks } = clientWith(losing, { retries: 0 }).queue(queue.name);
    const { failures } = await tasks.createMany(range(2100).map(() => ({ delay: "1h" }))).catch((error) => error);
    const { taskId } = await tasks.create({ delay: "1h" }).catch((error) => error);
    expect(failures).toHaveLength(1100);
    await clientWith()
      .queue(queue.name)
      .tasks.createMany([taskId, ...failures.map(({ id }) => id)].map((id) => ({ id, delay: "1h" })));
    expect((await queue.counts()).scheduled).toBe(2101);
  });

  test("what is not safe to repeat is sent once", async () => {
    const queue = await belfry.queue();
    await queue.schedule("s", { every: "1d" });
    for (const act of [
      (q) => q.schedules.trigger("s"),
      (q) => q.tasks.put("a", { delay: "1h" }),
      (q) => q.rotateSigningSecret(),
    ]) {
      const { client, sent } = losingFirstReply();
      await expect(act(client.queue(queue.name))).rejects.toBeInstanceOf(ConnectionError);
      expect(sent).toHaveLength(1);
    }
  });

  test("errors are typed, also for the items of a batch, whose other items are stored", async () => {
    const queue = await belfry.queue();
    const { tasks } = clientWith().queue(queue.name);
    await tasks.create({ id: "a", delay: "1h" });
    const conflict = await tasks.create({ id: "a", delay: "2h" }).catch((error) => error);
    expect([conflict instanceof BelfryError, conflict.status, conflict.code, conflict.task.id]).toEqual([
      true,
      409,
      "id_in_use",
      "a",
    ]);
    // Together these are more than one request can hold.
    const large = range(70).map(() => ({ delay: "1h", body: "x".repeat(250_000) }));
    const failed = await tasks.createMany([...large, { id: "bad", delay: "soon" }]).catch((error) => error);
    expect(failed).toBeInstanceOf(BatchError);
    expect(failed.failures).toMatchObject([
      { index: 70, id: "bad", error: { code: "invalid_request", errors: [{ path: "delay" }] } },
    ]);
    expect((await queue.counts()).scheduled).toBe(71);
  });

  test("a name that a URL would drop, and a list of no ids, send nothing", async () => {
    const { client, sent } = losingFirstReply();
    const { tasks } = client.queue("q");
    for (const act of [() => tasks.cancel(".."), () => tasks.get(""), () => tasks.cancel(undefined)])
      await expect(act()).rejects.toBeInstanceOf(TypeError);
    expect([await all(tasks.list({ ids: [] })), sent]).toEqual([[], []]);
  });

  test("names inside a payload and among headers stay as they are, and any text makes an id", async () => {
    const queue = await belfry.queue();
    const payload = { order_id: 1, orderId: { run_at: null } };
    const target = { url: queue.target.url, headers: { x_snake: "1", xCamel: "2" } };
    const { tasks } = clientWith().queue(queue.name);
    await tasks.create({ id: "é /?#%", payload, target });
    const [{ body, headers }] = await queue.target.received();
    expect([JSON.parse(body), headers.x_snake, headers.xcamel]).toEqual([payload, "1", "2"]);
    expect((await tasks.get("é /?#%")).payload).toEqual(payload);
  });

  test("a batch that a key's rate cuts short waits for the rate, and is stored whole", async () => {
    const queue = await belfry.queue();
    const quota = { rate: { limit: 40, per: "1s" } };
    const { secret } = await clientWith().createKey({ name: queue.name, queues: [queue.name], access: "write", quota });
    const { tasks } = clientWith(undefined, { apiKey: secret }).queue(queue.name);
    expect(await tasks.createMany(range(60).map(() => ({ delay: "1h" })))).toHaveLength(60);
    expect((await queue.counts()).scheduled).toBe(60);
  });
}
