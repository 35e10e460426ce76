import { once } from "node:events";
import { ExactNumber, RawJson } from "@belfry/shared/input";

/** Users' text must not drive the terminal. */
export function printable(text: string, maxLength = 2000): string {
  const shown =
    text.length > maxLength ? `${text.slice(0, maxLength).toWellFormed()}… (${text.length} characters)` : text;
  return shown
    .replace(/[\r\n\t]+ */g, " ")
    .replace(
      /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
}

/** JSON on one line, with every digit of what `readJson` read. */
export function toJson(value: unknown): string {
  if (value instanceof ExactNumber) return value.text;
  if (value instanceof RawJson) return /[\r\n]/.test(value.text) ? (value.compact() as string) : value.text;
  if (Array.isArray(value)) return `[${value.map(toJson).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const fields = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${fields.map(([name, item]) => `${JSON.stringify(name)}:${toJson(item)}`).join(",")}}`;
}

export const textOf = (value: unknown): string =>
  value === undefined || value === null ? "" : typeof value === "string" ? value : toJson(value);

/** It waits for a slow reader, so that a long list takes no more memory than a short one. */
export async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

export const warn = (message: string): void => console.error(printable(message));

export function warnOf({ warnings = [] }: { warnings?: string[] }, about = ""): void {
  for (const warning of warnings) warn(`Warning${about}: ${warning}`);
}

function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows
    .map(
      (row) =>
        `${row
          .map((cell, column) => cell.padEnd(widths[column] ?? 0))
          .join("  ")
          .trimEnd()}\n`,
    )
    .join("");
}

/** Prints for people, or with `asJson` for scripts. */
export class Output {
  readonly asJson: boolean;

  constructor(asJson: boolean) {
    this.asJson = asJson;
  }

  /** For people, a line for each field, or for each item of a list of objects. */
  one(value: object, sentence?: string): Promise<void> {
    if (this.asJson) return write(`${toJson(value)}\n`);
    if (sentence) return write(`${printable(sentence)}\n`);
    const rows = Object.entries(value).flatMap(([name, field]) => {
      const items = Array.isArray(field) && typeof field[0] === "object" ? field : [field];
      return field === undefined ? [] : items.map((item, index) => [index === 0 ? name : "", printable(textOf(item))]);
    });
    return write(table(rows));
  }

  /** For scripts, one JSON array. People get 100 rows unless they ask for more. */
  async many<Item extends object>(
    items: AsyncIterable<Item> | Iterable<Item>,
    columns: (keyof Item & string)[],
    limit?: number,
  ): Promise<void> {
    const most = limit ?? (this.asJson ? Number.POSITIVE_INFINITY : 100);
    const rows = [columns.map((name) => name.replace(/[A-Z]/g, " $&").toUpperCase())];
    let count = 0;
    for await (const item of items) {
      if (count === most) {
        warn(`These are the first ${most}. --limit shows more.`);
        break;
      }
      if (this.asJson) await write(`${count === 0 ? "[" : ","}\n${toJson(item)}`);
      else rows.push(columns.map((name) => printable(textOf(item[name]), 250)));
      count++;
    }
    if (this.asJson) await write(count === 0 ? "[]\n" : "\n]\n");
    else await write(count === 0 ? "None.\n" : table(rows));
  }
}
