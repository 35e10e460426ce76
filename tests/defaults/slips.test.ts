// A slip of the hand, or a lost reply, must erase nothing and bring nothing back.
import { Belfry } from "@belfry/client";
import { command } from "@belfry/tests/command";
import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone", { BELFRY_ADMIN_KEY: "a".repeat(32) });
const run = (args, input?) => command(args, { BELFRY_URL: belfry.api.url, BELFRY_API_KEY: "a".repeat(32) }, input);

async function withDeadTask() {
  const queue = await belfry.queue(() => 410);
  await queue.create({ id: "a" });
  await queue.reaches("a", "dead");
  await queue.schedule("daily", { cron: "0 9 * * *" });
  return queue;
}

test("a bound before 1970 is refused wherever one is taken, and erases nothing", async () => {
  const queue = await withDeadTask();
  const slip = "0026-03-01T00:00:00Z";
  for (const action of ["purge", "redrive"])
    for (const name of ["finishedFrom", "runAtFrom"])
      expect(refusedFields(await queue.send("POST", `/tasks/${action}`, { state: "dead", [name]: slip }))).toEqual([
        name,
      ]);
  const stretch = { from: slip, to: "2020-01-01T00:00Z", dryRun: true };
  expect(refusedFields(await queue.send("POST", "/schedules/daily/backfill", stretch))).toEqual(["from"]);
  expect(refusedFields(await belfry.admin.send("GET", `/v1/audit?from=${slip}`))).toEqual(["from"]);
  expect((await queue.list("finishedFrom=1970-01-01T00:00:00Z")).map(({ id }) => id)).toEqual(["a"]);
});

test("a date alone can begin a stretch and cannot end one, and the refusal has both spellings", async () => {
  const queue = await withDeadTask();
  const backfill = (to) => queue.send("POST", "/schedules/daily/backfill", { from: "2025-03-01", to, dryRun: true });
  const replies = [
    await backfill("2025-03-31"),
    await backfill("31 March 2025"),
    await queue.send("POST", "/tasks/purge", { state: "dead", finishedTo: "2025-03-31", timezone: "UTC" }),
    await queue.send("GET", "/tasks?runAtTo=2025-03-31&timezone=UTC"),
    await queue.schedule("ends", { cron: "0 9 * * *", endAt: "2025-03-31" }),
  ];
  for (const { status, body } of replies)
    expect([status, body.detail]).toEqual([
      400,
      expect.stringMatching(/"2025-03-31T00:00:00" or "2025-03-31T23:59:59.999"/),
    ]);
  expect((await queue.send("GET", "/tasks?runAtTo=2025-03-31")).body.detail).toContain('"2025-03-31T23:59:59.999Z"');
  expect((await backfill("2025-03-31T00:00:00")).body.count).toBe(30);
  expect((await backfill("2025-03-31T23:59:59.999")).body.count).toBe(31);
});

test("a create with the key that made a task is a repeat, also after a cancel", async () => {
  const queue = await belfry.queue();
  const [task, key] = [{ id: "a", delay: "1h" }, { "idempotency-key": "one" }];
  const first = await queue.create(task, key);
  await queue.cancel("a");
  expect(await queue.create(task, key)).toMatchObject({
    status: 200,
    body: { state: "cancelled", webhookId: first.body.webhookId },
  });
  expect((await queue.send("POST", "/tasks/batch", { tasks: [task] }, key)).body.duplicates).toBe(1);
  expect((await queue.create({ ...task, delay: "2h" }, key)).body.code).toBe("id_in_use");

  for (const headers of [{ "idempotency-key": "two" }, {}, {}]) {
    expect((await queue.create(task, headers)).status).toBe(201);
    expect((await queue.create(task, { "idempotency-key": "three" })).status).toBe(200);
    await queue.cancel("a");
  }
});

test.each(["create", "createMany", "put"])(
  "the client's %s does not revive a task whose reply it lost",
  async (method) => {
    const queue = await belfry.queue();
    let isLost = true;
    async function losingOneReply(url, request) {
      const reply = await fetch(url, request);
      if (!isLost) return reply;
      isLost = false;
      await queue.cancel("a");
      throw new Error("the reply is lost");
    }
    const { tasks } = new Belfry({ url: belfry.api.url, apiKey: "a".repeat(32), fetch: losingOneReply }).queue(
      queue.name,
    );
    const task = { id: "a", runAt: "2090-01-01T00:00Z" };
    const create = () => tasks[method](...{ create: [task], createMany: [[task]], put: ["a", task] }[method]);
    await create();
    expect((await queue.get("a")).body.state).toBe("cancelled");
    await create();
    expect((await queue.get("a")).body.state).toBe("scheduled");
  },
);

test("a group loses the order that its queue asks for only when the request says so", async () => {
  const queue = await belfry.queue(undefined, { perGroup: { ordered: true } });
  expect(refusedFields(await queue.send("PUT", "/groups/g", { concurrency: 5 }))).toEqual(["concurrency"]);
  expect((await queue.send("PUT", "/groups/g", { concurrency: 5, ordered: false })).status).toBe(200);
});

test("a quota outlasts its queue, however that is made again, until the admin lifts it", async () => {
  const queue = await belfry.queue(undefined, { maxTasks: 5 });
  const key = await belfry.admin.send("POST", "/v1/keys", { name: "tenant", access: "manage", queues: [queue.name] });
  const tenant = belfry.api.as(key.body.secret).queue(queue.name);
  const ways = [
    () => tenant.configure({ timeout: "5s" }),
    () => tenant.configure(),
    () => tenant.create({ delay: "1h", target: { url: queue.target.url } }),
    () => tenant.cancel("closed", "?final=true"),
  ];
  for (const makeAgain of ways) {
    expect((await tenant.send("DELETE", "?force=true")).status).toBe(200);
    await makeAgain();
    expect((await tenant.send("GET", "")).body.maxTasks).toBe(5);
  }
  await queue.configure({ maxTasks: null }, "PATCH");
  await tenant.send("DELETE", "?force=true");
  expect((await tenant.configure()).body.maxTasks).toBeUndefined();
});

test("a schedule that never fires is kept paused, is run by hand, and survives an export", async () => {
  const [queue, copy] = [await belfry.queue(), await belfry.queue()];
  const never = { cron: "0 0 31 2 *", endAt: "2090-01-01T00:00Z" };
  expect(refusedFields(await queue.schedule("manual", never))).toEqual(["cron"]);
  expect((await queue.schedule("manual", { ...never, paused: true })).body).toMatchObject({
    paused: true,
    nextRunAt: null,
  });
  await queue.send("POST", "/schedules/manual/trigger");
  await queue.target.received();
  expect(refusedFields(await queue.send("POST", "/schedules/manual/resume"))).toEqual(["cron"]);
  await run(["import", "-q", copy.name], (await run(["export", "-q", queue.name])).stdout);
  expect(await copy.schedules()).toMatchObject([{ cron: never.cron, paused: true }]);

  const file = {
    queues: { [copy.name]: { target: { url: copy.target.url }, schedules: { applied: { ...never, paused: true } } } },
  };
  await run(["apply", "-f", "-"], JSON.stringify(file));
  await run(["schedules", "put", "put", "-q", copy.name, "--cron", never.cron, "--paused"]);
  expect((await copy.schedules()).map(({ id }) => id)).toEqual(["applied", "manual", "put"]);
});

test("a new target from the command line drops headers or a part of the credentials only when it is told to", async () => {
  const queue = await belfry.queue();
  const oauth2 = { tokenUrl: queue.target.url, clientId: "a", clientSecret: "b", params: { resource: "r" } };
  await queue.configure({ target: { url: queue.target.url, headers: { "x-key": "a secret" }, oauth2 } });
  const args = ["queues", "set", queue.name, "--url", `${queue.target.url}?new`];
  const rotated = await run([...args, "--token-url", oauth2.tokenUrl, "--client-id", "a", "--client-secret", "c"]);
  expect(rotated).toMatchObject({ exit: 2, stderr: expect.stringContaining("would lose its headers, oauth2.params") });
  expect((await queue.send("GET", "")).body.target.headers).toBeDefined();
  expect((await run([...args, "--replace-target", "--json"])).json.target).toEqual({ url: `${queue.target.url}?new` });
});

test("an option that would drop one of two values is refused, and a token's fields are kept whole", async () => {
  const set = (...more) => run(["queues", "set", "twice", "--url", "http://127.0.0.1:1/", ...more]);
  const oauth2 = ["--token-url", "http://127.0.0.1:1/token", "--client-id", "id", "--client-secret", "secret"];
  for (const [more, message] of [
    [["--header", "a: 1", "--header", "a: 2"], "a is given twice"],
    [[...oauth2, "--token-param", "a=1", "--token-param", "a=2"], "a is given twice"],
    [[...oauth2, "--token-param", "a"], "Write it like"],
  ])
    expect(await set(...more)).toMatchObject({ exit: 2, stderr: expect.stringContaining(message) });
  expect((await set(...oauth2, "--token-param", "resource=a=b")).exit).toBe(0);
  const queue = belfry.admin.queue("twice");
  const { target } = (await queue.send("GET", "")).body;
  expect(Object.keys(target.oauth2.params)).toEqual(["resource"]);
  const asText = { ...target, oauth2: { ...target.oauth2, clientSecret: "secret", params: "resource=a" } };
  expect(refusedFields(await queue.configure({ target: asText }))).toEqual(["target.oauth2.params"]);
});

test("a key that only reads can rehearse an import, and is told what was not checked", async () => {
  const { secret } = (await belfry.admin.send("POST", "/v1/keys", { name: "r", queues: ["*"], access: "read" })).body;
  const env = { BELFRY_URL: belfry.api.url, BELFRY_API_KEY: secret };
  const rehearsal = await command(["import", "-q", "q", "--dry-run"], env, "id,url,delay\na,http://127.0.0.1:1/,1h\n");
  expect(rehearsal).toMatchObject({ exit: 0, stderr: expect.stringContaining("are not checked") });
});
