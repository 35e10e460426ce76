import { Problem } from "./problem.ts";

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids these inside a string
const STRING_STOP = /["\\\x00-\x1f]/g;

const WORDS = " JSON has true, false and null, in lower case, and no NaN or Infinity.";
const HINTS: Record<string, string> = {
  ...Object.fromEntries([..."TFNI"].map((letter) => [letter, WORDS])),
  "'": " JSON needs double quotes.",
  "“": " Replace curly quotes with straight ones.",
  "”": " Replace curly quotes with straight ones.",
  "/": " JSON has no comments.",
};

/** The tokens of strict JSON. */
export class JsonScanner {
  readonly text: string;
  at = 0;
  /** How many runs of white space it has passed. */
  spaces = 0;

  constructor(text: string) {
    this.text = text;
  }

  /** The next character that is not white space, or "" at the end. */
  peek(): string {
    const from = this.at;
    let code = this.text.charCodeAt(from);
    while (code === 32 || code === 10 || code === 13 || code === 9) code = this.text.charCodeAt(++this.at);
    if (this.at > from) this.spaces++;
    return this.text.charAt(this.at);
  }

  takes(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  expect(character: string, expected?: string): void {
    if (!this.takes(character)) this.fail(expected ?? `"${character}"`);
  }

  /** Passes a string, and answers whether it has escapes. */
  skipString(): boolean {
    this.expect('"', "a name in double quotes");
    for (let escaped = false; ; escaped = true) {
      STRING_STOP.lastIndex = this.at;
      this.at = STRING_STOP.test(this.text) ? STRING_STOP.lastIndex - 1 : this.text.length;
      if (this.text.charAt(this.at) === '"') {
        this.at++;
        return escaped;
      }
      if (!this.#matches(ESCAPE)) this.fail("a closing quote, or an escape such as \\n or \\\\");
    }
  }

  /** Passes a number, `true`, `false` or `null`. */
  skipWord(): void {
    if (this.#matches(NUMBER)) return;
    const word = ["true", "false", "null"].find((literal) => this.text.startsWith(literal, this.at));
    if (!word) this.fail("a value");
    this.at += word.length;
  }

  /** Passes any value, and answers its depth. It uses no recursion, so that no nesting can overflow the stack. */
  skipValue(maxDepth: number): number {
    const closers: string[] = [];
    let depth = 0;
    for (;;) {
      const first = this.peek();
      if (first === "{" || first === "[") {
        this.at++;
        const closer = first === "{" ? "}" : "]";
        depth = Math.max(depth, closers.length + 1);
        if (depth > maxDepth) return depth;
        if (!this.takes(closer)) {
          closers.push(closer);
          if (first === "{") this.#skipName();
          continue;
        }
      } else if (first === '"') this.skipString();
      else this.skipWord();

      while (closers.length > 0 && !this.takes(",")) {
        const closer = closers.pop() as string;
        if (!this.takes(closer)) this.fail(`"," or "${closer}"`);
      }
      if (closers.length === 0) return depth;
      if (closers.at(-1) === "}") this.#skipName();
    }
  }

  fail(expected: string): never {
    const found =
      this.at < this.text.length ? String.fromCodePoint(this.text.codePointAt(this.at) as number) : undefined;
    const afterComma =
      (found === "}" || found === "]") &&
      this.text
        .slice(Math.max(0, this.at - 200), this.at)
        .trimEnd()
        .endsWith(",");
    const hint = afterComma ? " Remove the comma before it." : (HINTS[found ?? ""] ?? "");
    throw new Problem(
      "invalid_json",
      `The body is not valid JSON: expected ${expected} ${this.where()}, but ${found ? `found ${JSON.stringify(found)}` : "it ends there"}.${hint}`,
    );
  }

  where(): string {
    let line = 1;
    let lineAt = 0;
    for (let end = this.text.indexOf("\n"); end >= 0 && end < this.at; end = this.text.indexOf("\n", lineAt)) {
      line++;
      lineAt = end + 1;
    }
    return `at line ${line}, column ${this.at - lineAt + 1}`;
  }

  #skipName(): void {
    this.skipString();
    this.expect(":");
  }

  #matches(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return false;
    this.at = pattern.lastIndex;
    return true;
  }
}
