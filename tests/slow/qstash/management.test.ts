import { read } from "@belfry/tests/manual";
import { ownBelfry } from "@belfry/tests/own-belfry";
import { hang } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { Client, upstash } from "@upstash/qstash";
import { beforeEach, expect, test } from "vitest";
import { ADMIN, answering, statusOf, useQStash } from "./sdk.ts";

const { belfry, sdk, send, tasks, target } = useQStash("standalone", { BELFRY_TEST_CLOCK: "true" });
const advance = (by) => belfry.admin.send("POST", "/v1/clock/advance", { by });
const idsOf = (replies) => replies.map(({ messageId }) => messageId);
beforeEach(() => tasks().send("DELETE", "?force=true"));

test("before any message, lists are empty and nothing is found", async () => {
  const { messages, dlq, schedules, flowControl } = sdk();
  const lists = [
    sdk().queue().list(),
    schedules.list(),
    dlq.listMessages().then((page) => page.messages),
    sdk()
      .logs()
      .then(({ logs }) => logs),
  ];
  expect([await Promise.all(lists), await messages.deleteAll()]).toEqual([[[], [], [], []], 0]);
  for (const act of [
    () => messages.get("a"),
    () => messages.cancel("a"),
    () => dlq.delete("a"),
    () => schedules.get("a"),
    () => flowControl.get("a"),
    () => sdk().queue({ queueName: "a" }).get(),
    () => sdk().publish({ urlGroup: "a" }),
  ])
    expect(await statusOf(act())).toBe(404);
  expect((await send("GET", "/v2/messages/a")).body).toEqual({ error: 'Message "a" not found.' });
});

test("a repeat within ten minutes is the first message, also after a cancel, and later a new one", async () => {
  const { url } = target();
  const publish = (more) => sdk().publish({ url, delay: "9d", ...more });
  // Four minutes at a time, so that they fall on both sides of any boundary.
  for (const n of range(5)) {
    const replies = await Promise.all(
      range(3).map((body) => publish({ deduplicationId: `d${n}`, body: String(body) })),
    );
    expect([new Set(idsOf(replies)).size, replies.filter(({ deduplicated }) => deduplicated).length]).toEqual([1, 2]);
    if (n === 0) await sdk().messages.cancel(replies[0].messageId);
    await advance("9m");
    expect(await publish({ deduplicationId: `d${n}` })).toEqual({
      messageId: replies[0].messageId,
      url,
      deduplicated: true,
    });
    await advance("65s");
    expect((await publish({ deduplicationId: `d${n}` })).messageId).not.toBe(replies[0].messageId);
    await advance("4m");
  }
  const byContent = [{}, {}, { body: "b" }, { headers: { a: "1" } }, { url: `${url}/other` }];
  const replies = await sdk().batch(byContent.map((more) => ({ url, contentBasedDeduplication: true, ...more })));
  expect(replies.map(({ deduplicated }) => Boolean(deduplicated))).toEqual([false, true, false, false, false]);
  expect((await send("POST", `/v2/publish/${url}`, "", { "upstash-deduplication-id": "d4" })).status).toBe(202);
});

test("a message is read, run now and cancelled by its id alone, in any group", async () => {
  const { url, received } = target(hang);
  const { messages } = sdk();
  const body = "b".repeat(5000);
  const fields = {
    url,
    body,
    delay: "1d",
    headers: { "x-key": "secret" },
    label: "l",
    retryDelay: "5",
    flowControl: { key: "k", rate: 9 },
  };
  const [first, second, third, fourth] = idsOf(await sdk().batch(range(4).map(() => fields)));
  expect(await messages.get(first)).toMatchObject({
    ...{ messageId: first, url, body, method: "POST", maxRetries: 3, header: { "X-Key": ["********"] }, labels: ["l"] },
    ...{ flowControlKey: "k", rate: 9, period: 1, retryDelayExpression: "5", callerIp: "127.0.0.1" },
  });
  await messages.runNow(first).then(() => received());
  expect([await statusOf(messages.runNow(first)), await messages.cancel(first)]).toEqual([404, { cancelled: 1 }]);
  await messages.delete(second);
  expect([await statusOf(messages.get(second)), await messages.deleteMany([second, third, "other"])]).toEqual([404, 1]);
  expect((await send("DELETE", "/v2/messages", { messageIds: [] })).body).toEqual({ cancelled: 0 });
  expect([(await messages.get(fourth)).messageId, await messages.deleteAll()]).toEqual([fourth, 1]);
});

test("a cancel by filter takes all that meet every condition, with any of its values", async () => {
  const { url } = target();
  const many = (count, more) => sdk().batch(range(count).map(() => ({ url, delay: "1d", ...more })));
  for (const label of ["a", "a", "b", "c"]) await many(700, { label });
  await many(2, { label: "a", url: "http://localhost:1/x" }).then(() => many(3, { queueName: "q" }));
  const cancel = async (filter) => (await sdk().messages.cancel({ filter })).cancelled;
  expect([
    await cancel({ label: ["a", "b"], url }),
    await cancel({ host: "localhost", path: "/y" }),
    await cancel({ path: "/x" }),
  ]).toEqual([2100, 0, 2]);
  expect([await cancel({ toDate: 1 }), await cancel({ callerIp: "::2" }), await cancel({ queueName: "q" })]).toEqual([
    0, 0, 3,
  ]);
  expect([await statusOf(cancel({ colour: "red" })), (await tasks().counts()).scheduled]).toEqual([501, 700]);
});

test("a queue is made, paused, read, listed, resumed and deleted with its messages", async () => {
  const { url, deliveries, received } = target();
  const queue = sdk().queue({ queueName: "mail" });
  await queue.upsert({ parallelism: 3, paused: true });
  await queue.enqueue({ url });
  await sdk().queue({ queueName: "auto" }).enqueue({ url: target().url });
  await belfry.aTurnPasses();
  expect([await queue.get(), deliveries]).toMatchObject([{ name: "mail", parallelism: 3, paused: true, lag: 1 }, []]);
  expect(await queue.list()).toMatchObject([{ name: "auto", parallelism: 1, lag: 0 }, { name: "mail" }]);
  await queue.resume().then(() => received());
  await queue.pause();
  const { messageId } = await queue.enqueue({ url });
  await queue.delete();
  expect([await statusOf(queue.get()), await statusOf(sdk().messages.get(messageId)), deliveries.length]).toEqual([
    404, 404, 1,
  ]);
});

test("a flow control key is paused and resumed", async () => {
  const { url, deliveries, received } = target();
  await sdk().flowControl.pause("held");
  await sdk()
    .publish({ url, flowControl: { key: "held", parallelism: 1 } })
    .then(belfry.aTurnPasses);
  expect([await sdk().flowControl.get("held"), deliveries]).toMatchObject([{ isPaused: true, waitListSize: 1 }, []]);
  await sdk()
    .flowControl.resume("held")
    .then(() => received());
});

test("flow control keys that have been idle for a day are forgotten as new ones come, unless they have work", async () => {
  const { url } = target();
  const using = (key) => ({ url, flowControl: { key, parallelism: 2 } });
  await sdk().batch([using("idle"), using("again"), { ...using("waiting"), delay: "9d" }]);
  await sdk().schedules.create({ destination: url, cron: "@yearly", flowControl: using("scheduled").flowControl });
  // With another limit, since an api trusts for a second what it has set.
  await advance("2d").then(() => sdk().publish({ url, flowControl: { key: "again", parallelism: 2, rate: 9 } }));
  await sdk().batch(range(25).map((n) => using(`new${n}`)));
  const reads = ["idle", "again", "waiting", "scheduled"].map((key) =>
    sdk()
      .flowControl.get(key)
      .catch(() => undefined),
  );
  expect((await Promise.all(reads)).map((info) => info?.parallelismMax)).toEqual([undefined, 2, 2, 2]);
});

test("a schedule fires in its zone, is paused and resumed, moves to a queue, and is deleted", async () => {
  const { url: destination, deliveries } = target();
  const { schedules } = sdk();
  const fields = {
    destination: `${destination}?a=%2F`,
    cron: "CRON_TZ=Asia/Tokyo 0 9 * * *",
    body: "{}",
    retries: 1,
    label: "l",
  };
  const { scheduleId } = await schedules.create(fields);
  expect((await schedules.get(scheduleId)).nextScheduleTime % 86_400_000).toBe(0);
  await advance("1d");
  expect(deliveries).toMatchObject([
    { body: "{}", headers: { "upstash-schedule-id": scheduleId, "upstash-signature": expect.any(String) } },
  ]);
  const messageId = deliveries[0].headers["upstash-message-id"];
  expect(await schedules.list()).toMatchObject([
    { ...fields, scheduleId, isPaused: false, lastScheduleStates: { [messageId]: "SUCCESS" } },
  ]);
  expect((await sdk().logs({ filter: { scheduleId, state: "DELIVERED" } })).logs).toMatchObject([{ messageId }]);

  await schedules.pause({ schedule: scheduleId });
  await schedules.create({ ...fields, scheduleId, queueName: "nightly" });
  expect(await schedules.list()).toMatchObject([{ scheduleId, queueName: "nightly", isPaused: true }]);
  await advance("1d").then(() => schedules.resume({ schedule: scheduleId }));
  await advance("1d").then(() => schedules.delete(scheduleId));
  await advance("1d");
  expect([
    deliveries.length,
    await schedules.list(),
    await statusOf(schedules.create({ destination, cron: "often" })),
  ]).toEqual([2, [], 400]);
});

test("a URL group gets a message for each endpoint, and edits that come together are all kept", async () => {
  const { urlGroups, topics } = sdk();
  const targets = range(6).map(() => target());
  await Promise.all(
    targets.map(({ url }, n) => urlGroups.addEndpoints({ name: "all", endpoints: [{ url, name: `e${n}` }] })),
  );
  await urlGroups.removeEndpoints({ name: "all", endpoints: [{ name: "e3" }, { url: targets[4].url }] });
  await urlGroups.addEndpoints({ name: "all", endpoints: [{ url: targets[3].url, name: "e5" }] });
  const urls = targets.slice(0, 4).map(({ url }) => url);
  expect((await urlGroups.get("all")).endpoints.map(({ url }) => url).sort()).toEqual(urls.toSorted());
  expect(await topics.list()).toEqual([await urlGroups.get("all")]);

  const message = { urlGroup: "all", deduplicationId: "once" };
  const replies = await sdk().publish(message);
  expect(replies.map(({ url }) => url).sort()).toEqual(urls.toSorted());
  expect((await targets[3].received())[0].headers).toMatchObject({
    "upstash-topic-name": "all",
    "upstash-endpoint-name": "e5",
  });
  expect(await sdk().batch([message, { url: urls[0] }])).toMatchObject([
    replies.map((one) => ({ ...one, deduplicated: true })),
    { url: urls[0] },
  ]);
  await expect(sdk().batch(range(20).map(() => ({ urlGroup: "all", body: "x".repeat(250_000) })))).rejects.toThrow(
    "16 MiB",
  );
  await urlGroups.delete("all");
  expect([await statusOf(urlGroups.get("all")), await urlGroups.list()]).toEqual([404, []]);
});

test("dead letters are listed in pages, filtered, retried and deleted", async () => {
  const [broken, refusing] = [target(answering(500, {}, "broken")), target(() => 403)];
  const { dlq } = sdk();
  const ids = idsOf(
    await sdk().batch(range(12).map((n) => ({ url: (n < 9 ? broken : refusing).url, retries: 0, body: `b${n}` }))),
  );
  await tasks().counted({ dead: 12 });
  const first = await dlq.listMessages({ count: 7 });
  const second = await dlq.listMessages({ count: 7, cursor: first.cursor });
  expect([idsOf([...first.messages, ...second.messages]).sort(), second.cursor]).toEqual([ids.toSorted(), undefined]);
  expect((await dlq.listMessages({ dlqIds: ids[0] })).messages).toMatchObject([
    { dlqId: ids[0], body: "b0", responseStatus: 500, responseBody: "broken" },
  ]);

  expect(await dlq.delete({ filter: { responseStatus: [403, 404] } })).toEqual({ deleted: 3 });
  expect([await dlq.delete(ids[0]), await dlq.deleteMany({ dlqIds: ids.slice(0, 3) })]).toEqual([
    { deleted: 1 },
    { deleted: 2 },
  ]);
  // They die again, and the loop still ends.
  const retried = [];
  for (let cursor; retried.length === 0 || cursor; ) {
    const page = await dlq.retry({ all: true, count: 2, cursor });
    retried.push(...idsOf(page.responses));
    cursor = page.cursor;
    await tasks().counted({ dead: 6 });
  }
  expect(retried.sort()).toEqual(ids.slice(3, 9).sort());
  broken.answer = () => 200;
  expect((await dlq.retry(ids[3])).responses).toEqual([{ messageId: ids[3] }]);
  await tasks().reaches(ids[3], "succeeded");
  expect(await dlq.delete({ all: true })).toEqual({ deleted: 5 });
});

test("the log tells each message's life, newest first, and pages through all of it", async () => {
  const [flaky, broken] = [target(({ attempt }) => (attempt === 1 ? 503 : 200)), target(() => 500)];
  const [recovers, fails, cancelled, waits] = idsOf(
    await sdk().batch([
      { url: flaky.url, retryDelay: "10", body: "hi" },
      { url: broken.url, retries: 0 },
      { url: flaky.url, delay: "1d" },
      { url: flaky.url, delay: "1d", label: "w" },
    ]),
  );
  await sdk().messages.cancel(cancelled);
  await tasks().counted({ succeeded: 1, dead: 1 });
  const statesOf = async (id) => (await sdk().logs({ messageIds: [id] })).logs.map(({ state }) => state).join(" ");
  expect(await Promise.all([recovers, fails, cancelled, waits].map(statesOf))).toEqual([
    "DELIVERED ACTIVE RETRY ERROR ACTIVE CREATED",
    "FAILED ERROR ACTIVE CREATED",
    "CANCELED CANCEL_REQUESTED CREATED",
    "CREATED",
  ]);
  const found = async (filter) => (await sdk().events({ filter })).events;
  expect(await found({ state: "ERROR", url: flaky.url })).toMatchObject([
    { messageId: recovers, responseStatus: 503, body: btoa("hi") },
  ]);
  expect([idsOf(await found({ label: "w" })), await found({ toDate: new Date(0) })]).toEqual([[waits], []]);
  const pages = [await sdk().logs({ count: 4 })];
  while (pages.at(-1).cursor) pages.push(await sdk().logs({ count: 4, cursor: pages.at(-1).cursor }));
  expect(pages.map(({ logs }) => logs.length)).toEqual([4, 4, 4, 2]);
  expect(pages.flatMap(({ logs }) => logs)).toEqual(expect.arrayContaining((await sdk().logs()).logs));
});

test("what Belfry cannot do is a 501 that the manual lists, and stores nothing", async () => {
  const { url } = target();
  const { flowControl, schedules, workflow } = sdk();
  const cron = "* * * * *";
  for (const [listed, act] of [
    ["`pin`", () => flowControl.pin("k", { rate: 1 })],
    ["`unpin`", () => flowControl.unpin("k", { rate: true })],
    ["`resetRate`", () => flowControl.resetRate("k")],
    [
      "queue and flow control",
      () =>
        sdk()
          .queue({ queueName: "q" })
          .enqueue({ url, flowControl: { key: "k", rate: 1 } }),
    ],
    ["schedule for a URL group", () => schedules.create({ destination: "all", cron })],
    ["with a `delay`", () => schedules.create({ destination: url, cron, delay: 5 })],
    ["Redacting a body", () => sdk().publish({ url, redact: { body: true } })],
    [
      "`Upstash-Callback-Delay`",
      () => sdk().publish({ url, callback: url, headers: { "Upstash-Callback-Delay": "1s" } }),
    ],
    ["that Belfry does not know", () => sdk().batch([{ url }, { url, headers: { "Upstash-Novelty": "1" } }])],
    [
      "language models",
      () => sdk().publishJSON({ api: { name: "llm", provider: upstash() }, callback: url, body: {} }),
    ],
    ["workflows", () => sdk().publish({ url, headers: { "Upstash-Workflow-Init": "true" } })],
    ["workflows", () => workflow.cancel("run")],
  ]) {
    expect(await statusOf(act()), listed).toBe(501);
    expect(read("docs/guides/qstash.md").split("## What is a 501")[1].split("\n## ")[0]).toContain(listed);
  }
  expect((await send("POST", "/v2/batch", [{ destination: url }], { "upstash-delay": "1h" })).status).toBe(501);
  expect((await send("POST", "/llm/v1/chat/completions", {})).body.error).toContain("language models");
  expect((await tasks().send("GET", "")).status).toBe(404);
});

test("a batch with a bad message stores none, and names it", async () => {
  const { url } = target();
  await expect(sdk().batch([{ url }, { url, delay: "soon" }])).rejects.toThrow(/Message 1: upstash-delay: /);
  await expect(sdk().batch([{ url }, { url: "ftp://host/" }])).rejects.toThrow(/Message 1: destination: /);
  expect([
    await statusOf(sdk().publish({ url, body: "x".repeat(300_000) })),
    (await tasks().send("GET", "")).status,
  ]).toEqual([413, 404]);
});

test("a wrong URL and a wrong option are named in the publisher's own words", async () => {
  const { url } = target();
  for (const path of ["", "/qstash/v2"])
    await expect(
      new Client({ baseUrl: belfry.api.url + path, token: ADMIN, devMode: false }).publish({ url }),
    ).rejects.toThrow("QSTASH_URL");
  await expect(sdk().publish({ url, callback: "/back" })).rejects.toThrow("upstash-callback: must be an http");
  await expect(sdk().publish({ url, notBefore: Date.now() })).rejects.toThrow("looks like milliseconds");
});

test("keys, quotas, guards, the audit trail and metrics apply", async () => {
  const { url } = target();
  const keyFor = async (access, more) =>
    (await belfry.admin.send("POST", "/v1/keys", { name: access, queues: ["qstash"], access, ...more })).body.secret;
  const [reader, writer, stranger] = [
    await keyFor("read"),
    await keyFor("write", { quota: { tasks: 2 } }),
    await keyFor("manage", { queues: ["other"] }),
  ];
  const later = { url, delay: "1d" };
  const statuses = [];
  for (const token of ["wrong", reader, stranger, writer, writer, writer])
    statuses.push(await statusOf(sdk(token).publish(later)));
  expect(statuses).toEqual([401, 403, 403, 200, 200, 429]);
  expect([
    await statusOf(sdk(writer).publish({ ...later, flowControl: { key: "new", rate: 1 } })),
    await statusOf(sdk(reader).flowControl.get("new")),
  ]).toEqual([429, 404]);
  expect([
    await statusOf(sdk(stranger).logs()),
    (await belfry.api.as(writer).send("GET", "/qstash/v2/keys")).status,
  ]).toEqual([403, 403]);
  const paced = await keyFor("write", { name: "paced", quota: { rate: { limit: 5, per: "1h" } } });
  expect(await statusOf(sdk(paced).batch(range(6).map(() => later)))).toBe(413);
  expect(await statusOf(sdk(paced).batch(range(5).map(() => later)))).toBe(429);

  await tasks().configure({ allowedTargets: ["localhost"] }, "PATCH");
  for (const act of [
    () => sdk().publish({ url }),
    () => sdk().batch([{ ...later, url: "http://localhost:1/" }, later]),
    () => sdk().publish({ url: "http://localhost:1/", callback: url }),
    () => sdk().schedules.create({ destination: url, cron: "@daily" }),
    () => sdk().urlGroups.addEndpoints({ name: "g", endpoints: [{ url }] }),
  ])
    expect(await statusOf(act())).toBe(400);

  await sdk(writer).messages.deleteAll();
  await sdk().queue({ queueName: "q" }).upsert({ parallelism: 2 });
  expect((await belfry.admin.send("GET", "/v1/audit?limit=2")).body.items).toMatchObject([
    { action: "group.update", key: "admin", queue: "qstash" },
    { action: "tasks.cancel", key: "write", detail: { count: 2 } },
  ]);
  const refusals = async () =>
    Number(/belfry_requests_total{status="4xx"} (\d+)/.exec((await belfry.admin.send("GET", "/metrics")).text)[1]);
  const before = await refusals();
  await statusOf(sdk("wrong").publish(later));
  await until(async () => (await refusals()) === before + 1);
});

test("with no admin key, any token passes", async () => {
  const [{ api }, { url, received }] = [await ownBelfry({}), target()];
  await new Client({ baseUrl: `${api.url}/qstash`, token: "anything", devMode: false }).publish({
    url,
    redact: { header: true },
  });
  expect(await received()).toHaveLength(1);
});
