import { startCollector } from "@belfry/tests/endpoints";
import { ownBelfry } from "@belfry/tests/own-belfry";
import { startReceiver } from "@belfry/tests/receiver";
import { until } from "@belfry/tests/until";
import { afterAll, expect, test } from "vitest";

const receiver = await startReceiver();
afterAll(receiver.close);
const [TRACE, CALLER] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];
const traced = { traceparent: `00-${TRACE}-${CALLER}-01` };
const KEY = "n".repeat(32);

test("one trace leads from the caller through the api to each attempt, and on to the target", async () => {
  const { spans, env } = await startCollector();
  const { api } = await ownBelfry(env, "cluster", ["api", "poller", "worker"]);
  const target = receiver.target(({ attempt }) => (attempt === 1 ? 500 : 200));
  await api.queue("q").create({ id: "a", target: { url: target.url }, retry: { initialDelay: "10ms" } }, traced);
  const inTrace = () => spans.filter(({ traceId }) => traceId === TRACE);
  await until(() => inTrace().length === 3);

  const request = inTrace().find(({ parentSpanId }) => parentSpanId === CALLER);
  expect(request).toMatchObject({
    name: "POST /v1/queues/{queue}/tasks",
    attributes: { "service.name": "belfry-api", "http.response.status_code": 201, "belfry.task.id": "a" },
  });
  const attempts = inTrace().filter(({ parentSpanId }) => parentSpanId === request.spanId);
  expect(attempts).toMatchObject([
    {
      name: "deliver q",
      status: { code: 2 },
      attributes: { "service.name": "belfry-worker", "error.type": "500", "belfry.attempt": 1 },
    },
    { attributes: { "belfry.attempt": 2, "belfry.outcome": "succeeded" } },
  ]);
  expect(target.deliveries.map(({ headers }) => headers.traceparent)).toEqual(
    attempts.map(({ spanId }) => `00-${TRACE}-${spanId}-01`),
  );
});

test("a running worker that lacks the key stops when it meets an encrypted queue, and uses no attempt", async () => {
  const belfry = await ownBelfry({}, "cluster", ["worker"]);
  const [lacking] = belfry.services;
  const [api] = [
    await belfry.add("api", { BELFRY_SECRETS_KEY: KEY }),
    await belfry.add("poller", { BELFRY_SECRETS_KEY: KEY }),
  ];
  const queue = api.api.queue("q");
  await queue.create({ id: "a", target: { url: receiver.target().url }, retry: { maxAttempts: 1 } });
  await lacking.exited;
  expect(lacking.output()).toMatch(/"level":"fatal".*BELFRY_SECRETS_KEY is not set/);
  await belfry.add("worker", { BELFRY_SECRETS_KEY: KEY });
  expect((await queue.reaches("a", "succeeded")).attempts).toBe(1);
});

test("in the built program, kafkajs does not spin on a timer while it has no request", async () => {
  const NODE_OPTIONS = `--import ${new URL("./past-timers.js", import.meta.url)}`;
  const { output } = await ownBelfry({ NODE_OPTIONS }, "cluster", ["worker"]);
  expect(output()).not.toContain("a timer for the past");
});
