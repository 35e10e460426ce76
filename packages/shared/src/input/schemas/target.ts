import { leavesItsBase, limits, MASK, METHODS, type Target } from "@belfry/shared/model";
import { z } from "zod";
import { numberText } from "../json.ts";
import { quote, Refusal } from "../refusal.ts";
import { field, fields } from "./check.ts";
import { readName } from "./values.ts";

/** Belfry's own headers, and those that belong to the connection. */
const RESERVED_HEADER =
  /^(webhook-(id|timestamp|signature)|belfry-.*|traceparent|host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect|te|trailer)$/i;
export const HEADER_VALUE = /^[\t\x20-\x7e]*$/;

// No message repeats a URL or a header's value: either may hold a secret.
export function readUrl(value: unknown): string | Refusal {
  const good = 'like "https://example.com/hook"';
  const text = typeof value === "string" ? value.trim() : "";
  if (Buffer.byteLength(text) > limits.urlBytes)
    return new Refusal(`is longer than the limit of ${limits.urlBytes} bytes`);
  if (!/^https?:\/\/[^/\\]/i.test(text)) return new Refusal(`must be an http or https URL, ${good}`);
  // A URL parser would drop a tab or a line break, and call something other than what is stored.
  const url = /[\p{Cc}\p{Cs}]/u.test(text) ? null : URL.parse(text);
  if (!url) return new Refusal(`is not a valid URL; write it ${good}`);
  if (url.username || url.password)
    return new Refusal("has a user name or password in it; send those in an Authorization header, which stays masked");
  return text;
}

function readPath(value: unknown): string | Refusal {
  const text = typeof value === "string" ? value.trim() : "";
  if (text === "" || /^[a-z][a-z\d+.-]*:\/\//i.test(text))
    return new Refusal('must be a path, like "/orders/42?x=1"; a whole URL goes in target');
  if (Buffer.byteLength(text) > limits.urlBytes)
    return new Refusal(`is longer than the limit of ${limits.urlBytes} bytes`);
  if (/[\p{Cc}\p{Cs}#]/u.test(text)) return new Refusal("has a control character or a #; percent-encode it");
  return leavesItsBase(text)
    ? new Refusal('cannot have a backslash, or a "." or ".." between its slashes, in any spelling')
    : text;
}

export const path = field(readPath, {
  type: "string",
  description: "Is appended to the URL of its group or queue, whose headers and credentials it keeps.",
  examples: ["/orders/42/expire"],
});

function readHeaders(value: unknown): Record<string, string> | Refusal {
  if (Object.getPrototypeOf(value) !== Object.prototype)
    return new Refusal('must be an object, like {"Authorization": "Bearer …"}');
  const given = Object.entries(value as object).filter(([, text]) => text !== null);
  if (given.length > limits.headers) return new Refusal(`has more than the limit of ${limits.headers} headers`);
  const headers = new Map<string, [string, string]>();
  let bytes = 0;
  // Sorted, so that the same request in another order is still a repeat.
  for (const [name, raw] of given.sort(([a], [b]) => (a < b ? -1 : 1))) {
    const text = numberText(raw) ?? raw;
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) return new Refusal(`${quote(name)} is not a header's name`);
    if (RESERVED_HEADER.test(name)) return new Refusal(`${quote(name)} is set by Belfry, and cannot be overridden`);
    if (headers.has(name.toLowerCase())) return new Refusal(`${quote(name)} is given twice`);
    if (typeof text !== "string") return new Refusal(`the value of ${quote(name)} must be a string`);
    if (!HEADER_VALUE.test(text))
      return new Refusal(
        `the value of ${quote(name)} has a line break, or another character that is not printable ASCII`,
      );
    if (text === MASK) return new Refusal(`the value of ${quote(name)} is the mask from a reply; send the real value`);
    bytes += name.length + text.length;
    headers.set(name.toLowerCase(), [name, text]);
  }
  if (bytes > limits.headerBytes) return new Refusal(`are larger than the limit of ${limits.headerBytes} bytes`, true);
  return Object.fromEntries(headers.values());
}

function readMethod(value: unknown): (typeof METHODS)[number] | Refusal {
  return (
    METHODS.find((method) => typeof value === "string" && method === value.toUpperCase()) ??
    new Refusal(`must be one of ${METHODS.join(", ")}`)
  );
}

function readTopic(value: unknown): string | Refusal {
  const valid = typeof value === "string" && /^(?!\.\.?$)[\w.-]{1,249}$/.test(value);
  return valid ? value : new Refusal("must be a Kafka topic's name: up to 249 of A-Z a-z 0-9 . _ -");
}

export const targetFields = {
  url: field(readUrl, {
    type: "string",
    description: "An http or https URL.",
    examples: ["http://orders.internal/expire"],
  }).nullish(),
  method: field(readMethod, {
    title: "Method",
    type: "string",
    enum: [...METHODS],
    description: "POST by default.",
  }).nullish(),
  topic: field(readTopic, { type: "string", description: "A Kafka topic, in place of `url`." }).nullish(),
  key: field((value) => readName(value, 1024), { type: "string", description: "The Kafka record's key." }).nullish(),
  headers: field(readHeaders, {
    title: "HeadersInput",
    type: "object",
    additionalProperties: { type: "string" },
    description: "Values are masked in replies.",
  }).nullish(),
};

export function toTarget(
  { url, method, topic, key, headers: given }: z.output<z.ZodObject<typeof targetFields>>,
  context: z.RefinementCtx,
): Target {
  const headers = given && Object.keys(given).length > 0 ? given : undefined;
  if (url && !topic && !key) return { url, method: method ?? undefined, headers };
  if (topic && !url && !method) return { topic, key: key ?? undefined, headers };
  context.addIssue("must be {url, method?, headers?} or {topic, key?, headers?}");
  return z.NEVER;
}

/** A task's or a schedule's own. */
export const target = fields(targetFields, (name) =>
  name === "oauth2" || name === "tls"
    ? "can only be in a queue's or a group's target; leave out the task's own to use that"
    : undefined,
)
  .meta({
    title: "TargetInput",
    description: "Where to deliver: `{url, method?, headers?}` or `{topic, key?, headers?}`.",
  })
  .transform(toTarget);
