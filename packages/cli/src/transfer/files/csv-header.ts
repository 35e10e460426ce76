import { SetupError } from "@belfry/shared/platform";
import { parse } from "csv-parse/sync";
import { namesRule, plainName } from "../row.ts";

export const FIELDS = ["id", "runAt", "delay", "timezone", "url", "payload", "tags"] as const;
export type Field = (typeof FIELDS)[number];

export const DIALECT = { relax_quotes: true, relax_column_count: true, trim: true, record_delimiter: "\n" };

const DELIMITERS = [",", ";", "\t", "|"];
const MAX_TITLE_LINES = 30;

export interface Header {
  /** Counted from 1. */
  line: number;
  delimiter: string;
  names: string[];
  columnOf: Partial<Record<Field, number>>;
}

const fieldOf = (name: string): Field | undefined => FIELDS.find((field) => field.toLowerCase() === plainName(name));

function cellsOf(line: string, delimiter: string): string[] {
  try {
    return parse(line, { ...DIALECT, delimiter })[0] ?? [];
  } catch {
    return [];
  }
}

/** Of the first lines, with each delimiter, the one that names a time and the most other fields. What is above it is a title. */
export function findHeader(lines: string[]): Header {
  const candidates = lines.slice(0, MAX_TITLE_LINES).flatMap((text, index) =>
    DELIMITERS.map((delimiter) => {
      const names = cellsOf(text.slice(0, 65_536), delimiter).map((name) => name.trim());
      return { line: index + 1, delimiter, names, fields: new Set(names.flatMap((name) => fieldOf(name) ?? [])) };
    }),
  );
  const [best] = candidates
    .filter(({ fields }) => fields.has("runAt") || fields.has("delay"))
    .sort((a, b) => b.fields.size - a.fields.size || b.names.length - a.names.length);
  if (!best) {
    const [widest] = candidates.sort((a, b) => b.fields.size - a.fields.size || b.names.length - a.names.length);
    if (widest?.names.some(namesRule))
      throw new SetupError("The file seems to hold schedules, and those are imported only from JSON.");
    if (/\d{4}-\d\d-\d\d[T ]\d\d:/.test(lines[0] ?? "") && widest?.fields.size === 0)
      throw new SetupError(
        "The file has no header line. Add one that names its columns, such as id and runAt: with HEADER in PostgreSQL's COPY, or -header for sqlite3.",
      );
    throw new SetupError(
      `The file has no runAt or delay column, so its tasks would all run at once. Its columns seem to be: ${widest?.names.slice(0, 12).join(", ")}. Rename the one with the time.`,
    );
  }

  const { line, delimiter, names } = best;
  const columnOf: Header["columnOf"] = {};
  for (const [column, name] of names.entries()) {
    const field = fieldOf(name);
    if (field ? field in columnOf : name !== "" && names.indexOf(name) < column)
      throw new SetupError(`Line ${line} has two columns for ${field ?? name}. Keep one.`);
    if (field) columnOf[field] = column;
  }
  return { line, delimiter, names, columnOf };
}
