import { ExactNumber } from "@belfry/shared/input";
import { messageOf, SetupError } from "@belfry/shared/platform";
import { type Document, isAlias, isMap, isScalar, isSeq, LineCounter, type Node, parseDocument, visit } from "yaml";

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
const VARIABLE = /\$(\$?)\{([^}]*)\}/g;
/** In a line's indentation, or after its first colon or its dash. */
const ODD_SPACE = /^ *(?:-|[\w.-]+:)?(?! )[\p{Zs}\u200b]/gmu;
/** Enough for a thousand schedules that share their settings, and too few for a file that multiplies itself. */
const MAX_ALIASES = 10_000;

const HINTS: [RegExp, string][] = [
  [/alias/i, " A rule that begins with * needs quotes."],
  [/reserved character @/, " Put it in quotes."],
  [/Implicit keys/, " Check its indentation and its colon, and that the file has no code fence."],
  [/flow-map-start/, " Inside braces, a value with a variable needs quotes."],
];

/** A YAML or JSON file, whose mistakes are told with their line. */
export class SettingsFile {
  /** With the environment's values put in. Numbers keep their digits. */
  readonly content: unknown;
  /** The same, with each variable as it was written. */
  readonly asWritten: unknown;
  readonly #name: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;

  constructor(name: string, text: string, env: NodeJS.ProcessEnv) {
    this.#name = name;
    // `prettyErrors` would repeat the line, which may hold a secret.
    const options = { lineCounter: this.#lines, merge: true, stringKeys: true, prettyErrors: false };
    this.#document = parseDocument(text, options);
    this.#refuseOddSpaces(text);
    const [error] = [...this.#document.errors, ...this.#document.warnings];
    if (error?.code === "MULTIPLE_DOCS")
      throw this.#mistakeAtOffset(error.pos[0], "A second document begins here. Put all queues in one");
    if (error) throw this.#mistakeAtOffset(error.pos[0], withHint(error.message));
    this.#changeScalars((value, node) => {
      // YAML 1.1 has dates and bytes, and JSON has only their text.
      if (value instanceof Date || value instanceof Uint8Array) return node.source;
      return typeof value === "number" ? this.#exactly(node) : value;
    });
    this.asWritten = this.#toValue();
    this.#changeScalars((value, node) => (typeof value === "string" ? this.#substitute(value, node, env) : value));
    this.content = this.#toValue();
  }

  /** At the last field of `path` that the file has. */
  mistake(path: string[], message: string): SetupError {
    let [node, offset]: [unknown, number] = [this.#document.contents, 0];
    for (const name of path) {
      if (isAlias(node)) node = node.resolve(this.#document);
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === name) : undefined;
      const next = (pair?.key ?? (isSeq(node) ? node.items[Number(name)] : undefined)) as Node | undefined;
      if (!next) break;
      [node, offset] = [pair ? pair.value : next, next.range?.[0] ?? offset];
    }
    return this.#mistakeAtOffset(offset, message);
  }

  #mistakeAtOffset(offset: number | undefined, message: string): SetupError {
    const { line } = this.#lines.linePos(offset ?? 0);
    return new SetupError(`${this.#name}, line ${Math.max(line, 1)}: ${message.replace(/[^.?]$/, "$&.")}`);
  }

  /** Web pages and word processors indent with these, and YAML takes them for part of a name. */
  #refuseOddSpaces(text: string): void {
    const texts: number[][] = [];
    visit(this.#document, {
      Scalar(_, { type, range }) {
        if (type !== "PLAIN" && range) texts.push(range);
      },
    });
    for (const { index, 0: match } of text.matchAll(ODD_SPACE)) {
      if (texts.some(([from = 0, to = 0]) => index >= from && index < to)) continue;
      const code = match
        .charCodeAt(match.length - 1)
        .toString(16)
        .toUpperCase()
        .padStart(4, "0");
      throw this.#mistakeAtOffset(
        index,
        `It has a no-break or other special space (U+${code}) where YAML needs a plain one`,
      );
    }
  }

  #changeScalars(change: (value: unknown, node: Node & { source?: string }) => unknown): void {
    visit(this.#document, {
      Scalar(role, node) {
        if (role !== "key") node.value = change(node.value, node);
      },
      Collection: (_, { tag, range }) => {
        if (tag && !/:(map|seq)$/.test(tag))
          throw this.#mistakeAtOffset(range?.[0], "JSON has no sets or ordered maps. Take the tag away");
      },
      Alias: (_, node) => {
        if (!node.resolve(this.#document))
          throw this.#mistakeAtOffset(node.range?.[0], withHint("That alias is not defined"));
      },
    });
  }

  #exactly({ source = "", range }: Node & { source?: string }): ExactNumber {
    if (JSON_NUMBER.test(source)) return new ExactNumber(source);
    throw this.#mistakeAtOffset(
      range?.[0],
      `${source} could be a number or a text. Put it in quotes, or write it as JSON would`,
    );
  }

  /** A value is put in after the file is parsed, so it is always one text. An empty one counts as unset. */
  #substitute(text: string, { range }: Node, env: NodeJS.ProcessEnv): string {
    return text.replace(VARIABLE, (whole, isEscaped, name) => {
      if (isEscaped) return whole.slice(1);
      if (!/^[A-Za-z_]\w*$/.test(name))
        throw this.#mistakeAtOffset(
          range?.[0],
          `A variable is a name alone, with no default. For the text itself, write $$\{…}`,
        );
      if (!env[name]) throw this.#mistakeAtOffset(range?.[0], `${name} is not set in the environment`);
      return env[name];
    });
  }

  #toValue(): unknown {
    try {
      return this.#document.toJS({ maxAliasCount: MAX_ALIASES });
    } catch (error) {
      throw new SetupError(`${this.#name}: ${messageOf(error)}.`);
    }
  }
}

const withHint = (message: string): string =>
  message.replace(/\.?$/, ".") + (HINTS.find(([pattern]) => pattern.test(message))?.[1] ?? "");
