import type { Trace } from "@belfry/shared/model";
import type { Attributes } from "@opentelemetry/api";
import { messageOf } from "./errors.ts";
import type { Log } from "./log.ts";
import { VERSION } from "./version.ts";
import { withDeadline } from "./wait.ts";

const FLUSH_WITHIN_MS = 3000;
const COMPLAIN_EVERY_MS = 60_000;

export interface SpanStart {
  name: string;
  kind: "SERVER" | "CLIENT" | "CONSUMER";
  parent: Trace;
  attributes: Attributes;
  /** It began this long ago. */
  agoMs?: number;
}

export interface Span {
  /** For its children. A trace that has no parent and is not recorded is not worth passing on. */
  traceparent?: string;
  /** `errorType` is a status or a fixed class, and never an error's text, which may quote a payload. */
  end(attributes: Attributes, errorType?: string): void;
}

export interface Tracing {
  begin(start: SpanStart): Span;
  /** Sends the last spans. */
  stop(): Promise<void>;
}

/** The SDK reads OpenTelemetry's own variables. It is loaded only here, so a process with no spans pays nothing. */
export async function startTracing(service: string, log: Log): Promise<Tracing> {
  const [api, { NodeSDK, core, resources }] = await Promise.all([
    import("@opentelemetry/api"),
    import("@opentelemetry/sdk-node"),
  ]);
  const ours = resources.resourceFromAttributes({ "service.name": service, "service.version": VERSION });
  // Belfry's metrics and logs have their own ways out.
  const sdk = new NodeSDK({
    resource: resources.defaultResource().merge(ours),
    metricReaders: [],
    logRecordProcessors: [],
  });
  sdk.start();
  let complainedAtMs = Number.NEGATIVE_INFINITY;
  core.setGlobalErrorHandler((error) => {
    if (performance.now() < complainedAtMs + COMPLAIN_EVERY_MS) return;
    complainedAtMs = performance.now();
    log.warn(`spans were dropped, because sending them failed: ${messageOf(error)}`);
  });
  const [tracer, w3c] = [api.trace.getTracer("belfry", VERSION), new core.W3CTraceContextPropagator()];

  return {
    begin({ name, kind, parent: { traceparent, tracestate }, attributes, agoMs }) {
      const parent = w3c.extract(api.ROOT_CONTEXT, { traceparent, tracestate }, api.defaultTextMapGetter);
      const startTime = agoMs === undefined ? undefined : Date.now() - agoMs;
      const span = tracer.startSpan(name, { kind: api.SpanKind[kind], attributes, startTime }, parent);
      const carrier: { traceparent?: string } = {};
      if (traceparent || span.isRecording())
        w3c.inject(api.trace.setSpan(parent, span), carrier, api.defaultTextMapSetter);
      return {
        traceparent: carrier.traceparent,
        end(more, errorType) {
          if (errorType) span.setStatus({ code: api.SpanStatusCode.ERROR }).setAttribute("error.type", errorType);
          span.setAttributes(more).end();
        },
      };
    },
    stop: () => withDeadline(sdk.shutdown(), FLUSH_WITHIN_MS).catch(() => undefined),
  };
}
