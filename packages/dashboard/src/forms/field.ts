import { RawJson } from "@belfry/client";

export interface Field {
  /** The API's path for it, such as "rate.limit". */
  name: string;
  label: string;
  kind?: keyof typeof KINDS;
  /** Each with its label. */
  choices?: [value: string | boolean | undefined, label: string][];
  example?: string;
  hint?: string;
  isRequired?: boolean;
}

export interface Section {
  /** One with a title can be folded. */
  title?: string;
  isOpen?: boolean;
  fields: Field[];
}

/** A mistake that the form finds itself. */
export class FieldError extends Error {
  readonly path: string;

  constructor(path: string, message: string) {
    super(message);
    this.path = path;
  }
}

function readHeaders(text: string): Record<string, string> {
  const lines = text.split("\n").filter((line) => line.trim());
  const pairs = lines.map((line) =>
    /^([^:]+):(.*)$/
      .exec(line)
      ?.slice(1)
      .map((part) => part.trim()),
  );
  if (pairs.includes(undefined)) throw new Error("needs a name, a colon and a value on each line");
  const headers = Object.fromEntries(pairs as string[][]);
  if (Object.keys(headers).length < pairs.length) throw new Error("has a name twice");
  return headers;
}

function readJson(text: string): RawJson {
  try {
    return new RawJson(text.trim());
  } catch (error) {
    throw new Error(`is not JSON: ${(error as Error).message}`);
  }
}

/** What is no number goes as it is, and Belfry says what is wrong with it. */
function readNumber(typed: string): number | string {
  const text = typed.trim();
  if (/^[1-9]\d{0,2}\.\d\d0$/.test(text))
    throw new Error(`could mean ${Number(text)} or ${text.replace(".", "")}. Write one of those`);
  return /^(\d+(\.\d+)?|[1-9]\d{0,2}(,\d{3})+)$/.test(text) ? Number(text.replaceAll(",", "")) : text;
}

interface Kind {
  input: "text" | "password" | "datetime-local" | "textarea";
  read?(text: string): unknown;
  show?(value: never): string;
}

const KINDS = {
  text: { input: "text" },
  secret: { input: "password" },
  time: { input: "datetime-local" },
  number: { input: "text", read: readNumber },
  list: {
    input: "text",
    read: (text) => text.split(",").flatMap((item) => item.trim() || []),
    show: (items: string[]) => items.join(", "),
  },
  lines: { input: "textarea", read: (text) => text },
  json: { input: "textarea", read: readJson, show: (value) => JSON.stringify(value) },
  headers: {
    input: "textarea",
    read: readHeaders,
    show: (headers: Record<string, string>) =>
      Object.entries(headers)
        .map((pair) => pair.join(": "))
        .join("\n"),
  },
} satisfies Record<string, Kind>;

export const kindOf = ({ kind = "text" }: Field): Kind => KINDS[kind];

export type Values = Record<string, unknown>;

const valueAt = (source: object, path: string): unknown =>
  path.split(".").reduce<unknown>((part, name) => (part as Values | undefined)?.[name], source);

export function setAt(values: Values, path: string, value: unknown): void {
  const [name = "", ...rest] = path.split(".");
  if (rest.length > 0) values[name] ??= {};
  if (rest.length > 0) setAt(values[name] as Values, rest.join("."), value);
  else values[name] = value;
}

/** As an input gives it back. */
export function textOf(field: Field, source: object): string {
  const value = valueAt(source, field.name);
  return value === undefined ? "" : (kindOf(field).show ?? String)(value as never).replace(/\r\n?/g, "\n");
}

/** What is chosen in each field that has choices, in the form's words. */
export const choicesOf = (fields: Field[], source: object): Record<string, string | undefined> =>
  Object.fromEntries(
    fields.map(({ name, label, choices }) => [label, choices?.find(([value]) => value === valueAt(source, name))?.[1]]),
  );

function read(field: Field, text: string): unknown {
  if (field.choices) return field.choices.find(([value = ""]) => String(value) === text)?.[0];
  try {
    return text.trim() === "" ? undefined : (kindOf(field).read?.(text) ?? text.trim());
  } catch (error) {
    throw new FieldError(field.name, (error as Error).message);
  }
}

export type Texts = Record<string, string>;

export const textsOf = (form: HTMLFormElement): Texts => Object.fromEntries(new FormData(form)) as Texts;

export interface Filled {
  /** Nested as the API takes them, without the empty ones. */
  values: Values;
  /** By path, with undefined for one that was emptied. */
  changed: Map<string, unknown>;
}

/** A field that was left alone keeps its exact value, which its text may not spell. */
export function readFields(fields: Field[], texts: Texts, initial: object): Filled {
  const filled: Filled = { values: {}, changed: new Map() };
  for (const field of fields) {
    const text = texts[field.name] ?? "";
    const isChanged = text !== textOf(field, initial);
    const value = isChanged ? read(field, text) : valueAt(initial, field.name);
    if (isChanged) filled.changed.set(field.name, value);
    if (value !== undefined) setAt(filled.values, field.name, value);
  }
  return filled;
}
