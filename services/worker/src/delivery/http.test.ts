import { parseAllowList, TargetGuard } from "@belfry/shared/platform";
import { hang, startReceiver } from "@belfry/tests/receiver";
import { until } from "@belfry/tests/until";
import { afterAll, expect, test } from "vitest";
import { HttpSender } from "./http.ts";

const receiver = await startReceiver();
afterAll(() => receiver.close());

/** Every name resolves to the loopback receiver. */
function send(url, { rules = {}, timeoutMs = 30_000, control = { maySend: () => true } } = {}) {
  const guard = new TargetGuard({
    namespace: "t",
    hasKafka: false,
    ownServers: () => [],
    resolve: async () => ["127.0.0.1"],
    ...rules,
  });
  const sender = new HttpSender(guard);
  return sender.send({ url }, {}, Buffer.from("x"), timeoutMs, control).finally(() => sender.close());
}
const byName = (target) => target.url.replace("127.0.0.1", "hook.test");

test("a name is called at the address that the guard passed", async () => {
  const target = receiver.target();
  expect(await send(byName(target))).toEqual({ kind: "answered", status: 200 });
  expect(target.deliveries[0].headers.host).toBe(`hook.test:${receiver.port}`);
});

test.each([
  ["one of Belfry's servers", { ownServers: () => [{ host: "redis.test", port: receiver.port }] }],
  ["outside the allow-list", { allowed: parseAllowList(["127.0.0.2/32"]) }],
])("nothing is sent to an address that is %s, by name or as a literal", async (_, rules) => {
  const target = receiver.target();
  for (const url of [target.url, byName(target)]) expect((await send(url, { rules })).kind).toBe("forbidden");
  expect(target.deliveries).toEqual([]);
});

test("nothing is sent once the lease has run out", async () => {
  const target = receiver.target();
  expect(await send(target.url, { control: { maySend: () => false } })).toEqual({ kind: "withdrawn" });
  await send(target.url);
  expect(target.deliveries).toHaveLength(1);
});

test("the deadline also holds while a name is being resolved", async () => {
  const reply = await send("http://hook.test/", { timeoutMs: 20, rules: { resolve: () => new Promise(hang) } });
  expect(reply).toEqual({ kind: "failed", error: "no answer within 20 ms" });
});

test("an answer that came in time counts, though the worker was stalled until after the deadline", async () => {
  const target = receiver.target(({ response }) => {
    response.end();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2000);
  });
  expect(await send(target.url, { timeoutMs: 2000 })).toEqual({ kind: "answered", status: 200 });
});

test("a reply with no end is judged by its status, and its socket is closed", async () => {
  const pour = (response) => response.write(Buffer.alloc(65_536, "x"), () => response.destroyed || pour(response));
  const endless = receiver.target(({ response }) => void pour(response.writeHead(500)));
  const dripping = receiver.target(({ response }) => void response.writeHead(200).write("."));
  expect(await send(endless.url)).toMatchObject({ kind: "answered", status: 500 });
  expect(await send(dripping.url)).toEqual({ kind: "answered", status: 200 });
  await until(() => [endless, dripping].every(({ deliveries }) => deliveries[0].response.destroyed));
});

test("a reset connection is a failure that says so", async () => {
  const target = receiver.target(({ response }) => void response.socket.resetAndDestroy());
  expect(await send(target.url)).toEqual({ kind: "failed", error: expect.stringMatching(/ECONNRESET/) });
});

test("an https URL on a plain server is a failure that says so", async () => {
  expect((await send(receiver.target().url.replace("http", "https"))).error).toMatch(/does not speak TLS/);
});
