// What a message and a schedule have in common, as a task's fields.
import { isUtf8 } from "node:buffer";
import { unescape as decodeLeniently } from "node:querystring";
import { badField } from "@belfry/shared/input";
import {
  DAY_MS,
  formatDuration,
  limits,
  MINUTE_MS,
  type QStashFacts,
  type QStashTries,
  type Trace,
} from "@belfry/shared/model";
import { traceOf } from "../http/trace.ts";
import { flowGroup, type Limits, queueGroup } from "./groups.ts";
import { durationIn, type Options, wholeNumber } from "./options.ts";
import { retryDelays } from "./retry-delays.ts";
import { checkedName, Unsupported } from "./route.ts";

const USUAL_RETRIES = 3;
const USUAL_TIMEOUT_MS = 15 * MINUTE_MS;
const MOST_AT_ONCE = 1_000_000;
/** Options that a callback cannot have. */
const MESSAGES_OWN =
  /^(delay|not-before|label|redact-fields|flow-control-.*|.*deduplication.*|(failure-)?callback.*|workflow-.*)$/;

export interface Content {
  tries: QStashTries;
  /** A task's others, but for its target's URL, its id and its time. They have yet to be checked. */
  fields: {
    group?: string;
    target: { method?: string; headers: Record<string, string> };
    contentType?: string;
  } & Record<string, unknown>;
  facts: QStashFacts;
  /** Of its group. */
  limits?: Limits;
  trace: Trace;
}

/** A URL as it was written, or the name of a URL group. */
export function readDestination(text: string): { url: string } | { topicName: string } {
  if (/^https?:/i.test(text)) return { url: text };
  if (/^https?%3A/i.test(text)) return { url: decodeLeniently(text) };
  if (text.startsWith("api/")) throw new Unsupported("QStash's services for language models and email");
  if (!/^[\w.-]+$/.test(text))
    throw badField("destination", "must be a URL that begins with http:// or https://, or a URL group's name");
  return { topicName: text };
}

/** `prefix` begins the headers of the message, or of one of its callbacks. */
function readCall(options: Options, prefix: string) {
  const [retries, formula] = [
    options.number(`${prefix}retries`, limits.retryDelays),
    options.text(`${prefix}retry-delay`),
  ];
  const tries: QStashTries = {
    retry: { delays: retryDelays(retries ?? USUAL_RETRIES, `${prefix}retry-delay`, formula) },
    timeout: formatDuration(options.ms(`${prefix}timeout`, 1, limits.timeoutMs) ?? USUAL_TIMEOUT_MS),
  };
  return { tries, formula, method: options.text(`${prefix}method`), headers: options.under(`${prefix}forward-`) };
}

function readCallback(options: Options, name: string) {
  const url = options.text(name);
  if (!url) return undefined;
  const { tries, method, headers } = readCall(options, `${name}-`);
  // The Python SDK leaves out the word "forward".
  const others = options.under(`${name}-`);
  const option = Object.keys(others).find((rest) => MESSAGES_OWN.test(rest));
  if (option) throw new Unsupported(`the header ${name}-${option}`);
  return { tries, target: { url, method, headers: { ...others, ...headers } } };
}

function readFlow(text: string): Required<Pick<Content, "limits">> & Pick<QStashFacts, "flow"> {
  const name = "upstash-flow-control-value";
  const parts = text.split(",").map((part) => part.split("=").map((half) => half.trim()));
  const given: Record<string, string> = Object.fromEntries(
    parts.map(([key = "", value = ""]) => [key.toLowerCase(), value]),
  );
  const { parallelism: atOnce, rate: inPeriod, period = "1s", ...others } = given;
  if (!(atOnce ?? inPeriod) || Object.keys(others).length > 0)
    throw badField(name, 'must be like "parallelism=5, rate=10, period=1m"');
  // Zero is no limit.
  const [parallelism, rate] = [atOnce, inPeriod].map(
    (count = "0") => wholeNumber(name, count, 0, MOST_AT_ONCE) || undefined,
  );
  const periodMs = durationIn(name, period, 1, 366 * DAY_MS);
  return {
    flow: { parallelism, rate, period: rate && periodMs / 1000 },
    limits: {
      concurrency: parallelism ?? MOST_AT_ONCE,
      ordered: false,
      rate: rate ? { limit: rate, per: formatDuration(periodMs) } : undefined,
    },
  };
}

export const parallelismOf = (concurrency = 0): number => (concurrency === MOST_AT_ONCE ? 0 : concurrency);

function readGroup(
  options: Options,
  queueName: string | undefined,
): Pick<Content, "limits"> & Pick<QStashFacts, "flow"> & { group?: string } {
  const [key, value] = [options.text("upstash-flow-control-key"), options.text("upstash-flow-control-value")];
  if (queueName && (key ?? value)) throw new Unsupported("a queue and flow control on one message");
  if (queueName) return { group: queueGroup(checkedName("queueName", queueName)) };
  if (!key && value) throw badField("upstash-flow-control-key", "is required beside upstash-flow-control-value");
  return key ? { group: flowGroup(key), ...readFlow(value ?? "") } : {};
}

export function readContent(options: Options, body: Buffer, queueName: string | undefined, callerIP: string): Content {
  const { tries, formula, method, headers: forwarded } = readCall(options, "upstash-");
  const { "content-type": forwardedType, traceparent, tracestate, ...headers } = forwarded;
  const [ownType, { group, flow, limits }] = [options.text("content-type"), readGroup(options, queueName)];
  const [callback, failureCallback] = [
    readCallback(options, "upstash-callback"),
    readCallback(options, "upstash-failure-callback"),
  ];
  const onFailure = failureCallback ?? callback;
  // Headers are always masked.
  if (
    options
      .text("upstash-redact-fields")
      ?.split(",")
      .some((part) => !/^\s*header(\[.*\])?\s*$/.test(part))
  )
    throw new Unsupported("redacting a body");
  return {
    tries,
    limits,
    trace: traceOf({ traceparent, tracestate }),
    fields: {
      group,
      target: { method, headers },
      contentType: forwardedType ?? ownType,
      ...(isUtf8(body) ? { body: body.toString() } : { bodyBase64: body.toString("base64") }),
      tags: options
        .text("upstash-label")
        ?.split(",")
        .map((label) => label.trim()),
      onSuccess: callback?.target,
      onFailure: onFailure?.target,
    },
    facts: {
      callerIP,
      retryDelayExpression: formula,
      flow,
      onSuccess: callback?.tries,
      onFailure: onFailure?.tries,
      hasOneCallback: (callback && !failureCallback) || undefined,
    },
  };
}
