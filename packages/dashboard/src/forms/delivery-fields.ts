// The fields that queues, tasks, schedules and groups have in common.
import type { Field, Section } from "./field.ts";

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
    hint: "One on each line. A hidden value is kept, unless the host changes.",
  },
  { name: `${path}.topic`, label: `Kafka topic${of}`, hint: "In place of a URL.", leads: true },
  { name: `${path}.key`, label: `Kafka key${of}` },
];

export const credentialFields = (path: string, of = ""): Field[] => [
  { name: `${path}.oauth2.tokenUrl`, label: `OAuth2 token endpoint${of}`, leads: true },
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
  {
    name: "retry.delays",
    label: "Exact waits",
    kind: "waits",
    example: "1m, 1h",
    hint: "In place of the five above. For no retry: none.",
  },
];

export const CONTENT_FIELDS: Field[] = [
  { name: "payload", label: "Payload, as JSON", kind: "json" },
  { name: "tags", label: "Tags, one on each line", kind: "rows" },
];

export const HOURS_FIELDS: Field[] = [
  { name: "hours.from", label: "Starts only from", example: "09:00" },
  { name: "hours.to", label: "And until", example: "20:00" },
  { name: "hours.days", label: "On the days", kind: "list", example: "mon, tue, wed" },
  { name: "hours.timezone", label: "Time zone of the hours", example: "Europe/Berlin" },
];

export const PRIORITY_AND_HOURS: Section = {
  title: "Priority and hours",
  fields: [
    { name: "priority", label: "Priority", kind: "number", example: "3", hint: "1 starts first, and 5 last." },
    ...HOURS_FIELDS,
  ],
};

/** `whose` begins the labels. */
export const rateFields = (path: string, whose = "Rate"): Field[] => [
  { name: `${path}.limit`, label: `${whose} limit`, kind: "number", hint: "The most starts in a period.", leads: true },
  { name: `${path}.per`, label: `${whose} period`, usual: "1s" },
];

export const BODY_FIELDS: Field[] = [
  { name: "body", label: "Body", kind: "lines", hint: "Any text, in place of a payload." },
  { name: "contentType", label: "Content type", example: "text/csv" },
];

export const groupLimitFields = (prefix = ""): Field[] => [
  { name: `${prefix}concurrency`, label: "Attempts at once in a group", kind: "number", example: "1" },
  { name: `${prefix}ordered`, label: "Keep a group in order", choices: YES_OR_NO },
  ...rateFields(`${prefix}rate`, "A group's rate"),
  {
    name: `${prefix}breaker.failures`,
    label: "A group's breaker opens after",
    kind: "number",
    hint: "Failures in a row.",
    leads: true,
  },
  { name: `${prefix}breaker.cooldown`, label: "A group's breaker probes every", usual: "5m" },
  { name: `${prefix}breaker.pauseAfter`, label: "Pause a group that fails for", example: "Never, if empty" },
  { name: `${prefix}pauseOnDead`, label: "Pause a group when a task dies", choices: YES_OR_NO },
];

/** The URL of a task or schedule. A pull queue has none. */
export function ownUrlFields({ pull, target }: { pull?: boolean; target?: object }): Field[] {
  return pull
    ? []
    : [{ name: "target.url", label: "URL", leads: true, example: target ? "The queue's, if empty" : "https://" }];
}
