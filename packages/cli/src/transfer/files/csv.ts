import { type NewTask, RawJson } from "@belfry/client";
import { messageOf } from "@belfry/shared/platform";
import { CSV_COLUMNS } from "../export.ts";
import { GROUP_IN_PAYLOAD, plainName, type Row } from "../row.ts";
import { type Field, findHeader, type Header } from "./csv-header.ts";
import { type CsvRecord, CsvRecords } from "./csv-records.ts";

/** JSON where it is JSON, and otherwise a string, unless it was plainly meant as JSON. */
function payloadOf(cell: string): RawJson {
  try {
    return new RawJson(cell);
  } catch (error) {
    if (/^[{[]/.test(cell)) throw new Error(`payload is not valid JSON: ${messageOf(error)}`);
    return new RawJson(JSON.stringify(cell));
  }
}

export function tagsOf(cell: string): string[] {
  if (!cell.startsWith("["))
    return cell
      .split(/[,;|]/)
      .map((tag) => tag.trim())
      .filter(Boolean);
  try {
    return JSON.parse(cell);
  } catch {
    throw new Error('tags must be separated by commas, or be a JSON list like ["a", "b"]');
  }
}

/** Why cells may not be under their headings. */
function refuseShape({ names, delimiter, columnOf }: Header, cells: string[]): string | undefined {
  const stray = cells.findIndex((text, column) => text !== "" && !names[column]);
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

function taskReader(
  header: Header,
  warn: (message: string) => void,
  takesGroups: boolean,
): (cells: string[]) => { task: NewTask; leftOut?: string } {
  const { names } = header;
  const groupAt = names.findIndex((name) => plainName(name) === "group");
  const hasGroups = groupAt >= 0 && (takesGroups || header.columnOf.payload !== undefined);
  if (groupAt >= 0 && !hasGroups) warn(GROUP_IN_PAYLOAD);
  const columnOf = { ...header.columnOf, group: hasGroups ? groupAt : undefined };
  const others = [...names.entries()].filter(
    ([column, name]) => name !== "" && !Object.values(columnOf).includes(column),
  );
  // An export puts an apostrophe before what a spreadsheet would not take as text. Those of 0.1.0 have no group.
  const isExport = [names, [...names, "group"]].some((all) => all.join() === CSV_COLUMNS.join());
  if (columnOf.payload !== undefined && others.length > 0 && !isExport)
    warn(`The file has a payload column, so these are left out: ${others.map(([, name]) => name).join(", ")}.`);

  return (cells) => {
    const refusal = refuseShape(header, cells);
    if (refusal) throw new Error(refusal);
    const cell = (field: Field | "group"): string | undefined => {
      const text = cells[columnOf[field] ?? -1];
      return (isExport ? text?.replace(/^'/, "") : text?.trim()) || undefined;
    };
    const [id, url, payload, tags] = [cell("id"), cell("url"), cell("payload"), cell("tags")];
    if (id && !isExport && /^\d[.,]\d+E\+\d+$/.test(id))
      throw new Error(
        `id ${id} is a long number that a spreadsheet has rounded; format the column as text, and fill it again`,
      );
    const task: NewTask = {
      id,
      group: cell("group"),
      runAt: cell("runAt"),
      delay: cell("delay"),
      timezone: cell("timezone"),
    };
    if (url) task.target = { url };
    if (tags) task.tags = tagsOf(tags);
    if (payload) task.payload = payloadOf(payload);
    else if (columnOf.payload === undefined && others.length > 0)
      task.payload = Object.fromEntries(others.map(([column, name]) => [name, cells[column] ?? ""]));
    return {
      task,
      leftOut: columnOf.payload === undefined ? undefined : JSON.stringify(others.map(([column]) => cells[column])),
    };
  };
}

export async function* csvRows(
  head: string,
  rest: AsyncIterable<string>,
  warn: (message: string) => void,
  takesGroups: boolean,
): AsyncGenerator<Row[]> {
  const lines = head.split("\n");
  const header = findHeader(lines);
  if (lines.slice(0, header.line - 1).some((text) => /[^\s,;|]/.test(text)))
    warn(`The header is on line ${header.line}, and what is above it is left out.`);
  const read = taskReader(header, warn, takesGroups);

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
    if (isHeaderAgain || cells.every((text) => text.trim() === "")) return [];
    try {
      return [{ where, ...read(cells) }];
    } catch (error) {
      return [{ where, error: messageOf(error) }];
    }
  }

  const records = new CsvRecords(header.delimiter, header.line + 1);
  yield (await records.feed(lines.slice(header.line).join("\n"))).flatMap(rowsOf);
  for await (const text of rest) yield (await records.feed(text)).flatMap(rowsOf);
  yield (await records.feed(undefined)).flatMap(rowsOf);
}
