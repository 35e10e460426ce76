import { startCollector } from "@belfry/tests/endpoints";
import { refusedFields, useBelfry } from "@belfry/tests/fixture";
import { ownBelfry } from "@belfry/tests/own-belfry";
import { hang } from "@belfry/tests/receiver";
import { dumpOf } from "@belfry/tests/store";
import { until } from "@belfry/tests/until";
import { expect, test } from "vitest";

const belfry = useBelfry("standalone", { BELFRY_ADMIN_KEY: "a".repeat(32), BELFRY_LOG_LEVEL: "debug" });
const ONCE = { retry: { maxAttempts: 1 } };
const TRACE = { traceparent: "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01", tracestate: "one=1,two=2" };

test("spans, logs and metrics have a failure's class, and none of its text", async () => {
  const { spans, bodies, env } = await startCollector();
  const { api, output } = await ownBelfry({ ...env, BELFRY_LOG_LEVEL: "debug" });
  const [pulled, pushed] = [api.queue("pulled"), api.queue("pushed")];
  await pulled.configure({ pull: true, ...ONCE });
  await pulled.create({ payload: "jane.private" });
  await api.report("fail", { token: (await pulled.take())[0].token, error: "cannot parse jane.private" });
  const echo = ({ response }) => void response.writeHead(500, { "belfry-snooze": "jane.private" }).end("jane.private");
  const [echoing, hanging] = [belfry.receiver.target(echo), belfry.receiver.target(hang)];
  await pushed.createAll([
    { ...ONCE, target: { url: `${echoing.url}?token=jane.private` } },
    { ...ONCE, target: { url: hanging.url }, timeout: "50ms" },
    { ...ONCE, target: { url: "http://127.0.0.1:1/jane.private" } },
  ]);
  await pushed.counted({ dead: 3 });
  expect((await pulled.send("POST", "/tasks/purge", { state: "dead", error: "cannot parse" })).status).toBe(200);
  await pushed.send("POST", "/tasks/purge", { state: "dead", error: "jane.private" });

  const types = () => spans.flatMap(({ attributes }) => attributes["error.type"] ?? []).sort();
  await until(() => spans.filter(({ status }) => status.code === 2).length === 4);
  const all = JSON.stringify([bodies, output(), (await api.send("GET", "/metrics")).text]);
  expect(all).not.toMatch(/jane\.private|cannot parse/);
  expect(types()).toEqual(["500", "connection", "reported", "timeout"]);
  expect(output()).toMatch(/"status":500,"error":"status"/);
});

test("a trace's state is passed on, and spans have the attributes that OpenTelemetry requires", async () => {
  const { spans, env } = await startCollector();
  const { api } = await ownBelfry(env);
  const target = belfry.receiver.target();
  await api.queue("q").create({ id: "a", target: { url: target.url } }, TRACE);
  expect((await target.received())[0].headers.tracestate).toBe(TRACE.tracestate);
  const spanOf = (name) => until(() => spans.find((span) => span.name === name));
  expect(await spanOf("POST /v1/queues/{queue}/tasks")).toMatchObject({
    traceState: TRACE.tracestate,
    attributes: { "http.request.method": "POST", "url.scheme": "http", "url.path": "/v1/queues/q/tasks" },
  });
  expect((await spanOf("deliver q")).attributes).toMatchObject({
    "http.request.method": "POST",
    "url.full": `http://127.0.0.1:${belfry.receiver.port}/`,
    "server.address": "127.0.0.1",
    "server.port": belfry.receiver.port,
    "messaging.system": "belfry",
    "messaging.operation.name": "process",
    "messaging.destination.name": "q",
  });
});

test("with no spans a trace's state reaches a take, cut to whole entries, and a repeat may have another", async () => {
  const queue = await belfry.pullQueue();
  await queue.create({ id: "a" }, { ...TRACE, tracestate: `one=1,long=${"x".repeat(600)}` });
  expect((await queue.create({ id: "a" }, TRACE)).status).toBe(200);
  expect((await queue.take())[0]).toMatchObject({ ...TRACE, tracestate: "one=1" });
});

test("only a key that manages a queue sees the path and the query of its URLs", async () => {
  const queue = await belfry.queue(({ url, response }) => void response.writeHead(404).end(`Cannot POST ${url}`));
  const url = `${queue.target.url}?token=hook-secret`;
  const oauth2 = { tokenUrl: url, clientId: "a", clientSecret: "b", params: { password: "hook-secret" } };
  await queue.configure({ target: { url }, onSuccess: { url, oauth2 }, ...ONCE });
  await queue.create({ id: "a" });
  await queue.reaches("a", "dead");
  async function seenBy(access) {
    const key = await belfry.admin.send("POST", "/v1/keys", { name: access, access, queues: [queue.name] });
    const paths = [
      "queues",
      "overview",
      "audit",
      ...["", "/tasks", "/errors"].map((end) => `queues/${queue.name}${end}`),
    ];
    const replies = await Promise.all(paths.map((path) => belfry.api.as(key.body.secret).send("GET", `/v1/${path}`)));
    return [replies[3].body.target.url, replies.filter(({ text }) => text.includes("hook-secret")).length];
  }
  const { origin } = new URL(url);
  expect([await seenBy("read"), await seenBy("write"), await seenBy("manage")]).toEqual([
    [origin, 0],
    [origin, 0],
    [url, 2],
  ]);
  expect(belfry.output()).not.toContain("hook-secret");
});

test("the headers of a task's or a schedule's own target are encrypted, and outlast a change of the key", async () => {
  const [OLD, NEW] = ["o".repeat(32), "n".repeat(32)];
  const receiving = belfry.receiver.target();
  const target = { url: receiving.url, headers: { "x-key": "an-own-header" } };
  const plain = await ownBelfry({});
  await plain.api.queue("older").configure();
  await plain.stop();

  const sealed = await ownBelfry({ ...plain.env, BELFRY_SECRETS_KEY: OLD });
  for (const queue of [sealed.api.queue("older"), sealed.api.queue("new")]) {
    const store = async () => [
      (await queue.create({ id: "a", delay: "1h", target })).status,
      (await queue.schedule("s", { every: "1h", target })).status,
    ];
    expect([await store(), await store()].flat()).toEqual([201, 201, 200, 200]);
    const change = await queue.send("PUT", "/schedules/s?dryRun=true", { every: "2h", target });
    expect(change.body.changed).toEqual(["every"]);
    await queue.configure({ timeout: "5s" });
  }
  await sealed.stop();
  expect(await dumpOf(plain.env)).not.toContain("an-own-header");

  await (await ownBelfry({ ...plain.env, BELFRY_SECRETS_KEY: `${NEW},${OLD}` })).stop();
  const { api } = await ownBelfry({ ...plain.env, BELFRY_SECRETS_KEY: NEW });
  for (const queue of [api.queue("older"), api.queue("new")]) {
    await queue.move("a", { delay: "0s" });
    await queue.send("POST", "/schedules/s/trigger");
  }
  expect((await receiving.received(4)).map(({ headers }) => headers["x-key"])).toEqual(Array(4).fill("an-own-header"));
});

test("a client secret goes in clear only to a private address", async () => {
  const queue = await belfry.pullQueue();
  // A dry run calls nothing.
  const tryUrl = (tokenUrl) =>
    queue.send("PUT", "?dryRun=true", {
      target: { url: queue.target.url, oauth2: { tokenUrl, clientId: "a", clientSecret: "b" } },
    });
  for (const host of ["203.0.113.5", "[2001:db8::1]"])
    expect(refusedFields(await tryUrl(`http://${host}/token`))).toEqual(["target.oauth2.tokenUrl"]);
  for (const origin of ["https://203.0.113.5", "http://10.0.0.5", "http://localhost:1"])
    expect((await tryUrl(`${origin}/token`)).status).toBe(200);
});
