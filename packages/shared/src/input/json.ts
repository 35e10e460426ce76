import { limits } from "@belfry/shared/model";
import { JsonScanner } from "./json-scanner.ts";
import { Problem } from "./problem.ts";
import { quote } from "./refusal.ts";

/** A payload: checked, but left as the text that was sent, so that every digit and character survives. */
export class RawJson {
  readonly text: string;
  readonly depth: number;
  readonly #spaced: boolean;

  constructor(text: string, depth: number, spaced: boolean) {
    this.text = text;
    this.depth = depth;
    this.#spaced = spaced;
  }

  /** The text without white space between tokens, if it has any. */
  compact(): string | undefined {
    return this.#spaced ? this.text.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|[ \t\r\n]+/g, "$1") : undefined;
  }
}

/** A number that a double would not give back as it was written, such as a long id or a time in nanoseconds. */
export class ExactNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** A number's digits as they were sent. */
export function numberText(value: unknown): string | undefined {
  if (value instanceof ExactNumber) return value.text;
  return typeof value === "number" ? String(value) : undefined;
}

/** More than the largest batch can have outside its payloads. Parsed, 16 MiB of `[1,1,…]` would take far more memory. */
const MAX_VALUES = 250_000;
/** Up to this, a payload that is too deep fails only its own task of a batch. */
const MAX_SKIPPED_DEPTH = 10_000;

/** For the api's requests and replies, where an attempt's result and progress stay as written too. */
export const readApiJson = (text: string): unknown => readJson(text, ["payload", "result", "progress"]);

/** One JSON value without white space between its tokens, so that a reformatted payload compares as the same. */
export function compactJson(text: string): string {
  const { payload } = readJson(`{"payload":${text}}`) as { payload: RawJson };
  return payload.compact() ?? payload.text;
}

/** Like `JSON.parse`, but for RawJson and ExactNumber. It refuses a repeated name, of which either could be meant. */
export function readJson(text: string, rawNames = ["payload"]): unknown {
  const scanner = new JsonScanner(text);
  let values = 0;

  function tooDeep(): never {
    throw new Problem(
      "invalid_json",
      `The body is nested too deeply ${scanner.where()}. The limit is a depth of ${limits.jsonDepth}.`,
    );
  }

  function string(): string {
    scanner.peek();
    const from = scanner.at;
    return scanner.skipString() ? JSON.parse(text.slice(from, scanner.at)) : text.slice(from + 1, scanner.at - 1);
  }

  function raw(): RawJson {
    scanner.peek();
    const { at, spaces } = scanner;
    const depth = scanner.skipValue(MAX_SKIPPED_DEPTH);
    if (depth > MAX_SKIPPED_DEPTH) tooDeep();
    return new RawJson(text.slice(at, scanner.at), depth, scanner.spaces > spaces);
  }

  function object(depth: number, hasPayload: boolean): object {
    const fields: Record<string, unknown> = {};
    if (scanner.takes("}")) return fields;
    do {
      const name = string();
      if (Object.hasOwn(fields, name))
        throw new Problem("invalid_json", `${quote(name)} is given twice, again ${scanner.where()}. Keep one.`);
      if (name === "__proto__")
        throw new Problem(
          "invalid_request",
          `"__proto__" ${scanner.where()} is not a field. It is allowed inside a payload.`,
        );
      scanner.expect(":");
      fields[name] = hasPayload && rawNames.includes(name) ? raw() : value(depth + 1, name !== "headers");
    } while (scanner.takes(","));
    scanner.expect("}", '"," or "}"');
    return fields;
  }

  function array(depth: number): unknown[] {
    const items: unknown[] = [];
    if (scanner.takes("]")) return items;
    do items.push(value(depth + 1, true));
    while (scanner.takes(","));
    scanner.expect("]", '"," or "]"');
    return items;
  }

  function value(depth: number, hasPayload: boolean): unknown {
    if (depth > limits.jsonDepth) tooDeep();
    if (++values > MAX_VALUES) {
      throw new Problem(
        "too_large",
        `The body has more than ${MAX_VALUES} values outside its payloads. A batch holds at most ${limits.batchTasks} tasks.`,
      );
    }
    if (scanner.peek() === '"') return string();
    if (scanner.takes("{")) return object(depth, hasPayload);
    if (scanner.takes("[")) return array(depth);
    const from = scanner.at;
    scanner.skipWord();
    const word = text.slice(from, scanner.at);
    const parsed: unknown = JSON.parse(word);
    return String(parsed) === word ? parsed : new ExactNumber(word);
  }

  const result = value(0, true);
  if (scanner.peek() !== "")
    scanner.fail('the end of the body (several tasks go in {"tasks": [...]}, to /tasks/batch)');
  return result;
}
