import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { parseAllowList, TargetGuard } from "@belfry/shared/platform";
import { hang, startReceiver } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { Connections } from "./connections.ts";
import { sendOverHttp } from "./http.ts";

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
  const connections = new Connections(guard);
  return sendOverHttp(connections, { url }, { ...MESSAGE, timeoutMs }, control).finally(() => connections.close());
}
const MESSAGE = { headers: {}, body: Buffer.from("x"), timeoutMs: 30_000 };
const byName = (target) => target.url.replace("127.0.0.1", "hook.test");

test("a name is called at the address that the guard passed", async () => {
  const target = receiver.target();
  expect(await send(byName(target))).toEqual({ kind: "answered", status: 200 });
  expect(target.deliveries[0].headers.host).toBe(`hook.test:${receiver.port}`);
});

test("a busy target is followed to its name's new address, and a request on the old connection still ends", async () => {
  const addresses = [];
  const server = createHttpServer((request, response) => {
    addresses.push(request.socket.localAddress);
    if (request.url === "/slow") void until(() => addresses.includes("127.0.0.2")).then(() => response.end());
    else response.end();
  });
  const other = createHttpServer((...exchange) => server.emit("request", ...exchange));
  await once(server.listen(0, "127.0.0.1"), "listening");
  await once(other.listen(server.address().port, "127.0.0.2"), "listening");
  const resolve = async () => [addresses.length > 1 ? "127.0.0.2" : "127.0.0.1"];
  const guard = new TargetGuard({ namespace: "t", hasKafka: false, ownServers: () => [], resolve });
  const connections = new Connections(guard, undefined, 200);
  onTestFinished(() => connections.close().then(() => [server.close(), other.close()]));
  const call = (path) =>
    sendOverHttp(connections, { url: `http://hook.test:${server.address().port}${path}` }, MESSAGE, {
      maySend: () => true,
    });
  const slow = call("/slow");
  await until(async () => (await call("/")).status === 200 && addresses.at(-1) === "127.0.0.2");
  expect([addresses[0], (await slow).status]).toEqual(["127.0.0.1", 200]);
});

test.each([
  ["one of Belfry's servers", { ownServers: () => [{ host: "redis.test", port: receiver.port }] }],
  ["outside the allow-list", { allowed: parseAllowList(["127.0.0.2/32"]) }],
])("nothing is sent to an address that is %s, by name or as a literal", async (_, rules) => {
  const target = receiver.target();
  for (const url of [target.url, byName(target)]) expect((await send(url, { rules })).errorClass).toBe("forbidden");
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
  expect(reply).toEqual({ kind: "failed", errorClass: "timeout", error: "no answer within 20 ms" });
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
  expect(await send(target.url)).toEqual({
    kind: "failed",
    errorClass: "connection",
    error: expect.stringMatching(/ECONNRESET/),
  });
});

test("an https URL on a plain server is a failure that says so", async () => {
  expect((await send(receiver.target().url.replace("http", "https"))).error).toMatch(/does not speak TLS/);
});

const EMPTY = "content-length: 0\r\n\r\n";

describe.each([7, 100_000])("a reply that comes in pieces of %d bytes", (pieceBytes) => {
  /** Sends two requests, so that the second can meet what the first has left behind. */
  async function repliesTo(reply) {
    const server = createServer({ noDelay: true }, (socket) => {
      socket
        .on("error", () => undefined)
        .on("data", async () => {
          for (let at = 0; at < reply.length; at += at < 200 ? pieceBytes : 100_000) {
            socket.write(reply.slice(at, at + (at < 200 ? pieceBytes : 100_000)));
            await nextTurn();
          }
        });
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const connections = new Connections(new TargetGuard({ namespace: "t", hasKafka: false, ownServers: () => [] }));
    onTestFinished(() => connections.close().then(() => server.close()));
    const target = { url: `http://127.0.0.1:${server.address().port}/` };
    const one = () => sendOverHttp(connections, target, MESSAGE, { maySend: () => true }).finally(nextTurn);
    return [await one(), await one()];
  }

  test.each([
    ["a 100 Continue unasked", `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n${EMPTY}`],
    [
      "several interim heads",
      `HTTP/1.1 100 Continue\n\nHTTP/1.1 103 Early Hints\r\nlink: </a>\r\n\r\nHTTP/1.1 200 OK\r\n${EMPTY}`,
    ],
    ["a header of 20 KB", `HTTP/1.1 200 OK\r\nx-big: ${"x".repeat(20_000)}\r\n${EMPTY}`],
    ["nearly 64 KiB of headers", `HTTP/1.1 200 OK\r\nx-big: ${"x".repeat(65_400)}\r\n${EMPTY}`],
    ["bare line feeds", "HTTP/1.1 200 OK\ncontent-length: 2\n\nok"],
    ["bare line feeds between its headers only", `HTTP/1.1 200 OK\r\na: b\nc: d\n${EMPTY}`],
    ["a space in a header's name", `HTTP/1.1 200 OK\r\nx powered by: me\r\n${EMPTY}`],
    ["two lengths", `HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n${EMPTY}0\r\n\r\n`],
    ["a body that looks like an interim head", "HTTP/1.1 200 OK\r\ncontent-length: 16\r\n\r\nHTTP/1.1 100 \r\n\n"],
  ])("is a success with %s", async (_, reply) => {
    expect(await repliesTo(reply)).toMatchObject([0, 1].map(() => ({ kind: "answered", status: 200 })));
  });

  test.each([
    ["HTTP/1.1 503 Busy\nRetry-After: 7\n\n", { status: 503, retryAfter: "7" }],
    [
      `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 500 Oops\r\nbelfry-retry: never\r\n${EMPTY}`,
      { status: 500, belfryRetry: "never" },
    ],
    ["SSH-2.0-OpenSSH\r\n", { kind: "failed" }],
    [
      `HTTP/1.1 200 OK\r\nx-big: ${"x".repeat(70_000)}\r\n${EMPTY}`,
      { kind: "failed", error: expect.stringContaining("64 KiB") },
    ],
  ])("keeps its meaning where it is a failure (%#)", async (reply, expected) => {
    expect(await repliesTo(reply)).toMatchObject([expected, expected]);
  });
});

test("a reset of a kept-alive socket is not taken for the answer that it last carried", async () => {
  const target = receiver.target();
  const connections = new Connections(new TargetGuard({ namespace: "t", hasKafka: false, ownServers: () => [] }));
  onTestFinished(() => connections.close());
  const one = () => sendOverHttp(connections, { url: target.url }, MESSAGE, { maySend: () => true });
  let answered = 0;
  for (const turns of range(12)) {
    let socket;
    target.answer = ({ response }) => {
      socket = response.socket;
      return 200;
    };
    answered += Number((await one()).kind === "answered");
    for (const _ of range(turns % 4)) await nextTurn();
    socket?.resetAndDestroy();
    answered += Number((await one()).kind === "answered");
  }
  expect(target.deliveries.length).toBeGreaterThanOrEqual(Math.max(answered, 12));
});
