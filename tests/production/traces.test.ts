import { startCollector } from "@belfry/tests/endpoints";
import { ownBelfry } from "@belfry/tests/own-belfry";
import { startReceiver } from "@belfry/tests/receiver";
import { until } from "@belfry/tests/until";
import { afterAll, expect, test } from "vitest";

const receiver = await startReceiver();
afterAll(receiver.close);
const [TRACE, CALLER] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];
const traced = { traceparent: `00-${TRACE}-${CALLER}-01` };

test("a pulled attempt has a span too, and the SDK's variables name the service and leave a trace out", async () => {
  const { spans, env } = await startCollector();
  const { api } = await ownBelfry({
    ...env,
    OTEL_SERVICE_NAME: "timers",
    OTEL_TRACES_SAMPLER: "parentbased_always_off",
  });
  const queue = api.queue("q");
  await queue.configure({ pull: true });
  await queue.create({ id: "plain" });
  const [plain] = await queue.take();
  await queue.create({ id: "a" }, traced);
  for (const { token } of [plain, ...(await queue.take())]) await api.report("succeed", { token });
  await until(() => spans.some(({ name }) => name === "process q"));
  expect(spans).toMatchObject([
    { parentSpanId: CALLER },
    { parentSpanId: spans[0].spanId, attributes: { "service.name": "timers" } },
  ]);
  expect(plain.traceparent).toBeUndefined();
});

test("by default spans go as protobuf, and a stop sends the last ones and nothing else", async () => {
  const { bodies, env } = await startCollector();
  const { api, services } = await ownBelfry({ OTEL_EXPORTER_OTLP_ENDPOINT: env.OTEL_EXPORTER_OTLP_ENDPOINT });
  await api.send("GET", "/v1/me");
  await services[0].stop();
  expect(bodies).toEqual([
    { path: "/v1/traces", type: "application/x-protobuf", text: expect.stringContaining("GET /v1/me") },
  ]);
});

test("a collector that is away costs a line in the log, and no delivery", async () => {
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:1",
    OTEL_BSP_SCHEDULE_DELAY: "50",
    OTEL_EXPORTER_OTLP_TIMEOUT: "200",
  };
  const { api, output } = await ownBelfry(env);
  await api.queue("q").create({ id: "a", target: { url: receiver.target().url } });
  await api.queue("q").reaches("a", "succeeded");
  await until(() => output().includes("spans were dropped"));
});
