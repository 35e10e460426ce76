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
  /** The others under its setting mean nothing without it, so emptying only it takes them away. */
  leads?: boolean;
  /** Its value where it is empty, and the field that leads it is not. */
  usual?: string;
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

const itemsOf = (text: string, between: string): string[] => text.split(between).flatMap((item) => item.trim() || []);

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
    read: (text) => itemsOf(text, ","),
    show: (items: string[]) => items.join(", "),
  },
  waits: {
    input: "text",
    read: (text) => (/^\s*none\s*$/i.test(text) ? [] : itemsOf(text, ",")),
    show: (items: string[]) => items.join(", ") || "none",
  },
  /** For names, which may have commas. */
  rows: { input: "textarea", read: (text) => itemsOf(text, "\n"), show: (items: string[]) => items.join("\n") },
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

export const valueAt = (source: object, path: string): unknown =>
  path.split(".").reduce<unknown>((part, name) => (part as Values | undefined)?.[name], source);

/** A copy with that value. With none, it leaves out whatever has become empty. */
function withValue(values: Values, [name = "", ...rest]: string[], value: unknown): Values {
  const { [name]: before = {}, ...others } = values;
  const inner = rest.length > 0 ? withValue(before as Values, rest, value) : value;
  const isGone = rest.length > 0 ? Object.keys(inner as Values).length === 0 : inner === undefined;
  return isGone ? others : { ...others, [name]: inner };
}

const withAll = (values: object, changes: Iterable<[string, unknown]>): Values =>
  [...changes].reduce((all, [path, value]) => withValue(all, path.split("."), value), values as Values);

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
  /** Those changes laid over something, which keeps all that the form does not show. */
  over(stored: object): Values;
}

/** A field that was left alone keeps its exact value, which its text may not spell. */
export function readFields(fields: Field[], texts: Texts, initial: object): Filled {
  const [kept, changed] = [new Map<string, unknown>(), new Map<string, unknown>()];
  for (const field of fields) {
    const text = texts[field.name] ?? "";
    if (text === textOf(field, initial)) kept.set(field.name, valueAt(initial, field.name));
    else changed.set(field.name, read(field, text));
  }
  const now = (name: string): unknown => (changed.has(name) ? changed : kept).get(name);
  for (const { name } of fields.filter(({ leads }) => leads)) {
    const setting = name.slice(0, name.lastIndexOf("."));
    const others = fields.filter((other) => other.name !== name && other.name.startsWith(`${setting}.`));
    const isEmptied = changed.has(name) && now(name) === undefined;
    if (isEmptied && others.every((other) => changed.get(other.name) === undefined)) changed.set(setting, undefined);
    for (const other of others)
      if (other.usual && now(name) !== undefined && now(other.name) === undefined) changed.set(other.name, other.usual);
  }
  return { changed, values: withAll({}, [...kept, ...changed]), over: (stored) => withAll(stored, changed) };
}
