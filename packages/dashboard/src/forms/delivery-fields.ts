// The fields that queues, tasks, schedules and groups have in common.
import type { Field } from "./field.ts";

export const YES_OR_NO: Field["choices"] = [
  [undefined, "As by default"],
  [true, "Yes"],
  [false, "No"],
];

const METHODS = ["POST", "PUT", "PATCH", "DELETE", "GET"];

/** What follows a target's URL. `of` tells the labels of a queue's three targets apart. */
export const requestFields = (path: string, of = ""): Field[] => [
  {
    name: `${path}.method`,
    label: `Method${of}`,
    choices: [[undefined, "As by default"], ...METHODS.map((method): [string, string] => [method, method])],
  },
  {
    name: `${path}.headers`,
    label: `Headers${of}`,
    kind: "headers",
    example: "Authorization: Bearer …",
    hint: "One on each line. Saved values are hidden, so type them again when you change the target.",
  },
  { name: `${path}.topic`, label: `Kafka topic${of}`, hint: "In place of a URL." },
  { name: `${path}.key`, label: `Kafka key${of}` },
];

export const credentialFields = (path: string, of = ""): Field[] => [
  { name: `${path}.oauth2.tokenUrl`, label: `OAuth2 token endpoint${of}` },
  { name: `${path}.oauth2.clientId`, label: `Client id${of}` },
  { name: `${path}.oauth2.clientSecret`, label: `Client secret${of}`, kind: "secret" },
  { name: `${path}.oauth2.scope`, label: `Scope${of}` },
  { name: `${path}.oauth2.audience`, label: `Audience${of}` },
  {
    name: `${path}.oauth2.auth`,
    label: `How the secret is sent${of}`,
    choices: [
      [undefined, "As by default"],
      ["basic", "Basic, form-encoded"],
      ["basic-raw", "Basic, as it is"],
      ["form", "In the form"],
    ],
  },
  { name: `${path}.oauth2.params`, label: `More fields for the token${of}`, kind: "headers", example: "resource: …" },
  { name: `${path}.tls.ca`, label: `Authority to trust${of}`, kind: "lines", hint: "In PEM, like the next two." },
  { name: `${path}.tls.cert`, label: `Client certificate${of}`, kind: "lines" },
  { name: `${path}.tls.key`, label: `Private key${of}`, kind: "lines" },
];

export const RETRY_FIELDS: Field[] = [
  { name: "timeout", label: "Timeout of an attempt", example: "30s" },
  { name: "expiresAfter", label: "Expire after", example: "3h", hint: "No attempt starts later than this." },
  { name: "retry.maxAttempts", label: "Most attempts", kind: "number" },
  { name: "retry.initialDelay", label: "First wait", example: "1s" },
  { name: "retry.maxDelay", label: "Longest wait", example: "1h" },
  { name: "retry.factor", label: "Each wait grows by a factor of", kind: "number" },
  { name: "retry.jitter", label: "Vary the waits", choices: YES_OR_NO },
  { name: "retry.delays", label: "Exact waits", kind: "list", example: "1m, 1h", hint: "In place of the five above." },
];

export const CONTENT_FIELDS: Field[] = [
  { name: "payload", label: "Payload, as JSON", kind: "json" },
  { name: "tags", label: "Tags, separated by commas", kind: "list" },
];

export const BODY_FIELDS: Field[] = [
  { name: "body", label: "Body", kind: "lines", hint: "Any text, in place of a payload." },
  { name: "contentType", label: "Content type", example: "text/csv" },
];

export const groupLimitFields = (prefix = ""): Field[] => [
  { name: `${prefix}concurrency`, label: "Attempts at once in a group", kind: "number", example: "1" },
  { name: `${prefix}ordered`, label: "Keep a group in order", choices: YES_OR_NO },
  { name: `${prefix}rate.limit`, label: "A group's rate limit", kind: "number" },
  { name: `${prefix}rate.per`, label: "A group's rate period", example: "1s" },
];

/** The URL of a task or schedule. A pull queue has none. */
export function ownUrlFields({ pull, target }: { pull?: boolean; target?: object }): Field[] {
  return pull ? [] : [{ name: "target.url", label: "URL", example: target ? "The queue's, if empty" : "https://" }];
}
