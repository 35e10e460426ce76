import { BatchError, BelfryError, ConnectionError, type ErrorCode } from "@belfry/client";
import { type Field, FieldError } from "./field.ts";

const BY_CODE: Partial<Record<ErrorCode, string>> = {
  version_mismatch: "Somebody has changed this meanwhile, so nothing was done. Look at it again.",
  task_running: "An attempt has started meanwhile, so nothing was done.",
  task_finished: "The task has ended meanwhile, so nothing was done.",
  task_scheduled: "The task is scheduled already.",
  queue_not_empty: "The way of delivery can change only while the queue has no unfinished task and no schedule.",
  store_unavailable: "Belfry cannot reach its store.",
  group_not_empty: "The URL can be taken away only while the group has no unfinished task and no schedule.",
  payload_gone: "Its payload was dropped when it succeeded. The queue's settings can keep payloads from now on.",
};

/** These messages tell how to write a request. */
const REWORDINGS: [RegExp, string][] = [
  [/^must be \{url.*/, "needs either a URL or a Kafka topic. A method goes with a URL, and a key with a topic"],
  [/is the mask from a reply.*/, "is hidden. It is kept only for the same host, so type it again"],
  [/^cannot be in a pull queue.*/, "must be empty where consumers take the tasks"],
];

const fieldAt = (fields: Field[], path: string): Field | undefined =>
  fields.find(({ name }) => name === path) ??
  fields.find(({ name }) => name.startsWith(`${path}.`) || path.startsWith(`${name}.`) || path.startsWith(`${name}[`));

function sentenceOf({ path, message }: { path: string; message: string }, fields: Field[]): string {
  const reworded = REWORDINGS.reduce((text, [from, to]) => text.replace(from, to), message);
  // What stands in quotes is the user's own.
  const text = reworded.replace(/"[^"]*"|\b[a-z]+[A-Z]\w+/g, (word) => {
    const named = fields.find(({ name }) => name.split(".").at(-1) === word);
    return named ? `“${named.label}”` : word;
  });
  return `${fieldAt(fields, path)?.label ?? (path || "This")}: ${text}${/[.?]$/.test(text) ? "" : "."}`;
}

function mistakesOf(error: Error): { path: string; message: string }[] {
  return error instanceof FieldError ? [error] : error instanceof BelfryError ? error.errors : [];
}

/** A form sends a batch of one. */
const unwrap = (error: Error): Error => (error instanceof BatchError && error.failures[0]?.error) || error;

/** The fields that an error is about. */
export const blamedFields = (error: Error, fields: Field[]): string[] =>
  mistakesOf(unwrap(error)).flatMap(({ path }) => fieldAt(fields, path)?.name ?? []);

/** Why a view could not load. */
export function whyUnread(error: Error, fields: Field[] = []): string {
  if (error instanceof ConnectionError) return "Belfry does not answer.";
  const mistakes = mistakesOf(error);
  if (mistakes.length > 0) return mistakes.map((one) => sentenceOf(one, fields)).join(" ");
  if (!(error instanceof BelfryError)) return error.message;
  // The rest of such a message is advice on requests.
  if (error.code === "queue_not_found") return error.message.replace(/\. A queue.*/, ".");
  return BY_CODE[error.code] ?? error.message.replace(/: name it with \?group=/, "");
}

export const isUnsure = (error: Error): boolean =>
  error instanceof ConnectionError || (error instanceof BelfryError && error.code === "store_unavailable");

export const unlessMissing = <Found>(reading: Promise<Found>): Promise<Found | undefined> =>
  reading.catch((error) => (error instanceof BelfryError && error.status === 404 ? undefined : Promise.reject(error)));

/** Why an action failed, in the words of its form. */
export function inPlainWords(given: Error, fields: Field[] = []): string {
  const error = unwrap(given);
  return whyUnread(error, fields) + (isUnsure(error) ? " This may or may not have been done." : "");
}
