import { messageOf } from "@belfry/shared/platform";
import type { Reading, Row } from "../row.ts";
import { findHeader, type Header } from "./csv-header.ts";
import { type CsvRecord, CsvRecords } from "./csv-records.ts";
import { isExport, taskReader } from "./csv-task.ts";
import { tableOf } from "./table-format.ts";

/** What a database's shell prints around the rows: a rule, a count, or the end of a `COPY`. */
const FRAME = /^([-+|: ]*---[-+|: ]*|\(\d+ rows?\)|COPY \d+|\\\.)$/;

/** Why cells may not be under their headings. */
function refuseShape({ names, delimiter, columnOf }: Header, cells: string[]): string | undefined {
  // A first column with no heading is a data frame's index.
  const stray = cells.findIndex((text, column) => text !== "" && !names[column] && column > 0);
  if (stray >= 0) return `cell ${stray + 1} has no heading; quote any cell that contains the delimiter`;
  if (names.slice(cells.length).some(Boolean))
    return `it has only ${cells.length} of the header's ${names.length} cells, and any might be the missing one`;
  const timeAt = columnOf.runAt ?? columnOf.delay ?? 0;
  const isRow = (inner: string[]): boolean =>
    inner.length === cells.length && /^\s*(\d{4}-\d\d-|\d+\w?\s*$)/.test(inner[timeAt] ?? "");
  const swallows = cells.some(
    (text) =>
      text.includes("\n") &&
      text
        .split("\n")
        .slice(1)
        .some((line) => isRow(line.split(delimiter))),
  );
  return swallows ? "a quote seems not to be closed, because its cell takes in the rows that follow" : undefined;
}

export async function* csvRows(head: string, rest: AsyncIterable<string>, reading: Reading): AsyncGenerator<Row[]> {
  const { warn, format } = reading;
  const lines = head.split("\n");
  const header = findHeader(lines);
  if (lines.slice(0, header.line - 1).some((text) => /[^\s,;|]/.test(text)))
    warn(`The header is on line ${header.line}, and what is above it is left out.`);
  const table = tableOf(head, header.delimiter, isExport(header) ? "csv" : format, warn);
  const read = taskReader(header, reading);

  function rowsOf({ line, cells }: CsvRecord): Row[] {
    const where = `line ${line}`;
    if (!cells)
      return [
        {
          where,
          error:
            "a quote is not closed, or stands inside a cell; put quotes around the whole cell, and double those in it",
        },
      ];
    const isHeaderAgain = header.names.every((name, column) => name === cells[column]?.replace("\ufeff", ""));
    if (isHeaderAgain || cells.every((text) => text.trim() === "") || FRAME.test(cells.join(""))) return [];
    try {
      const values = table.values(cells);
      const error = refuseShape(header, values);
      if (values[0] && !header.names[0]) warn("The first column has no heading, and is left out.");
      return [error ? { where, error } : { where, ...read(values) }];
    } catch (error) {
      return [{ where, error: messageOf(error) }];
    }
  }

  const records = new CsvRecords(header.delimiter, header.line + 1, table.hasQuotes);
  yield (await records.feed(lines.slice(header.line).join("\n"))).flatMap(rowsOf);
  for await (const text of rest) yield (await records.feed(text)).flatMap(rowsOf);
  yield (await records.feed(undefined)).flatMap(rowsOf);
}
