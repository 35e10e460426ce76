import { once } from "node:events";
import { createServer } from "node:http";
import {
  Belfry,
  GiveUp,
  handleOnce,
  PayloadError,
  RawJson,
  SignatureError,
  Snooze,
  sign,
  verify,
} from "@belfry/client";
import { QUICK_RETRY, useBelfry } from "@belfry/tests/fixture";
import { range } from "@belfry/tests/until";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { handlerCases } from "./handler-cases.ts";
import { requestCases } from "./request-cases.ts";

const belfry = useBelfry("standalone", { BELFRY_ADMIN_KEY: "admin" });
const clientWith = (fetch?, more?) => new Belfry({ url: belfry.api.url, apiKey: "admin", fetch, ...more });

function handle({ id, group, attempt, payload, body }) {
  if (payload?.failsUntil > attempt) throw new Error("not yet");
  if (payload?.givesUp) throw new GiveUp("never");
  if (payload?.snoozes) throw new Snooze({ delay: "1h" });
  return { id, group: group ?? null, content: payload ?? body ?? null };
}

requestCases(belfry, clientWith);
handlerCases(belfry, {
  async receive(queue, secret) {
    const server = createServer(
      clientWith()
        .queue(queue)
        .nodeHandler({ secret, onError() {} }, handle),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}/`;
  },
  work(queue) {
    const stop = new AbortController();
    const working = clientWith().queue(queue).work(handle, { concurrency: 4, signal: stop.signal });
    onTestFinished(() => Promise.all([working, stop.abort()]));
  },
});

test("a time that would fire at once is refused before it is sent", async () => {
  const { tasks } = clientWith(() => expect.unreachable()).queue("q");
  for (const runAt of [new Date("soon"), Number.NaN]) await expect(tasks.create({ runAt })).rejects.toThrow(/runAt/);
});

const schema = z.object({ orderId: z.number(), at: z.coerce.date().optional() });

test("a schema refuses a payload before it is sent, by every way of sending one", async () => {
  const { tasks, schedules } = clientWith(() => expect.unreachable()).queue("q", { schema });
  const payload = { orderId: "42" };
  for (const act of [
    () => tasks.create({ payload }),
    () => tasks.create({ payload: { orderId: Number.NaN } }),
    () => tasks.create({}),
    () => tasks.put("a", { payload: new RawJson("[]") }),
    () => schedules.put("a", { every: "1h", payload }),
    () => schedules.putMany([{ id: "a", every: "1h", payload }]),
  ])
    await expect(act()).rejects.toBeInstanceOf(PayloadError);
  await expect(tasks.createMany([{ payload: { orderId: 1 } }, { payload }])).rejects.toThrow(
    /^\[1\].payload.orderId: /,
  );
});

test("a schema or a handler in the wrong place is refused at once", () => {
  expect(() => clientWith().queue("q", schema)).toThrow("{ schema }");
  expect(() => clientWith().queue("q").handler(handle, { secret: "" })).toThrow("{ secret } first");
});

test("a consumer gets what the schema makes of a payload, and fails a task that does not fit", async () => {
  const queue = await belfry.pullQueue({ retry: { ...QUICK_RETRY, maxAttempts: 1 } });
  await queue.createAll([
    { id: "fits", payload: { orderId: 1, at: "2030-01-01" } },
    { id: "other", payload: {} },
  ]);
  const stop = new AbortController();
  const working = clientWith()
    .queue(queue.name, { schema })
    .work(({ payload }) => payload.at.getUTCFullYear(), { signal: stop.signal });
  onTestFinished(() => Promise.all([working, stop.abort()]));
  expect((await queue.reaches("fits", "succeeded")).result).toBe(2030);
  expect((await queue.reaches("other", "dead")).history[0].error).toMatch(/payload.orderId/);
});

test("a handler can be tried with sign and no Belfry, and fails every request where it has no secret", async () => {
  const [secret, body, errors] = [`whsec_${btoa("k".repeat(24))}`, '{"orderId": 42}', []];
  const orders = new Belfry().queue("orders", { schema });
  const post = async (options, sent = body) => {
    const handler = orders.handler(
      { onError: (error) => errors.push(error.message), ...options },
      ({ payload }) => payload,
    );
    const headers = await sign({ secret, body: sent });
    expect(() => new Webhook(secret).verify(sent, headers)).not.toThrow();
    return handler(new Request("http://localhost/", { method: "POST", headers, body: sent }));
  };
  expect(await (await post({ secret })).json()).toEqual({ orderId: 42 });
  expect([(await post({ secret }, "{}")).status, (await post({ secret: undefined })).status]).toEqual([500, 500]);
  expect(errors).toEqual([expect.stringMatching(/^payload.orderId/), expect.stringMatching(/secret/)]);
  expect((await post({ secret }, JSON.stringify("x".repeat(5_000_000)))).status).toBe(413);
});

test("a delivery is verified, with every digit of a raw payload, and a changed, old or foreign one is not", async () => {
  const queue = await belfry.queue();
  await clientWith()
    .queue(queue.name)
    .tasks.create({ id: "é 1", payload: new RawJson('{"n": 130775545883395173}') });
  const [{ headers, body }] = await queue.target.received();
  const [[secret], [other]] = [await queue.secrets(), await (await belfry.queue()).secrets()];
  for (const request of [
    { secret, headers, body },
    { secret: [other, secret], headers: new Headers(headers), body: Buffer.from(body) },
  ])
    expect(await verify(request)).toMatchObject({
      taskId: "é 1",
      attempt: 1,
      body: '{"n": 130775545883395173}',
      signed: { webhookId: headers["webhook-id"], body },
    });
  const then = new Date(Date.now() - 600_000);
  const old = {
    ...headers,
    "webhook-timestamp": String(Math.floor(then / 1000)),
    "webhook-signature": new Webhook(secret).sign(headers["webhook-id"], then, body),
  };
  await verify({ secret, headers: old, body, toleranceMs: 700_000 });
  for (const spoilt of [
    { body: `${body} ` },
    { secret: other },
    { headers: old },
    { headers: {} },
    { headers: { ...headers, "webhook-signature": "v1,%" } },
  ])
    await expect(verify({ secret, headers, body, ...spoilt })).rejects.toBeInstanceOf(SignatureError);
});

test("a handler runs once, again after a failure, and not beside itself", async () => {
  const states = new Map();
  const store = {
    claim: async (id) => states.get(id) ?? (states.set(id, "busy") && "claimed"),
    complete: async (id) => states.set(id, "done"),
    release: async (id) => states.delete(id),
  };
  let runs = 0;
  await expect(handleOnce(store, "a", () => Promise.reject(new Error("failed")))).rejects.toThrow("failed");
  expect(await Promise.all(range(2).map(() => handleOnce(store, "a", async () => runs++)))).toEqual([
    "handled",
    "busy",
  ]);
  expect([await handleOnce(store, "a", () => runs++), runs]).toEqual(["done", 1]);
});
