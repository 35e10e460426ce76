import type { NewTask } from "@belfry/client";
import { CSV_COLUMNS } from "../export.ts";
import { GROUP_IN_PAYLOAD, LATER_FIELDS, plainName, type Reading } from "../row.ts";
import { atTimeOfDay, isTimeOfDay, jsonIn, payloadOf, tagsOf } from "./cells.ts";
import type { Field, Header } from "./csv-header.ts";

// An export puts an apostrophe before what a spreadsheet would not take as text. Earlier releases wrote fewer columns.
export const isExport = ({ names }: Header): boolean =>
  names.includes("lastError") && names.join() === CSV_COLUMNS.slice(0, names.length).join();

type Column = Field | "group" | (typeof LATER_FIELDS)[number];

/** A tool may have taken a column of ids for numbers. */
function checkName(field: string, text: string | undefined, warn: Reading["warn"]): void {
  if (text && /^\d[.,]\d+E\+\d+$/i.test(text))
    throw new Error(
      `${field} ${text} is a long number that a spreadsheet has rounded; format the column as text, and fill it again`,
    );
  if (text && /^\d+\.0$/.test(text))
    warn(
      `Some values of ${field} end in .0, and keep that. pandas adds it where one is missing, unless the column is Int64.`,
    );
}

/** Makes tasks of the cells under this header. */
export function taskReader(
  header: Header,
  { warn, groups, format }: Reading,
): (cells: string[]) => { task: NewTask; leftOut?: string } {
  const { names } = header;
  const groupAt = names.findIndex((name) => plainName(name) === "group");
  const hasGroups = groupAt >= 0 && (groups || header.columnOf.payload !== undefined);
  if (groupAt >= 0 && !hasGroups) warn(GROUP_IN_PAYLOAD);
  const columnOf: Partial<Record<Column, number>> = { ...header.columnOf, group: hasGroups ? groupAt : undefined };
  for (const [column, name] of header.columnOf.payload === undefined ? [] : names.entries())
    for (const field of LATER_FIELDS) if (plainName(name) === field) columnOf[field] = column;
  const others = [...names.entries()].filter(
    ([column, name]) => name !== "" && !Object.values(columnOf).includes(column),
  );
  const [isOwn, timeAt] = [isExport(header), names.findIndex(isTimeOfDay)];
  const unused = others.filter(([column]) => column !== timeAt).map(([, name]) => name);
  if (columnOf.payload !== undefined && unused.length > 0 && !isOwn)
    warn(`The file has a payload column, so these are left out: ${unused.join(", ")}.`);

  return (cells) => {
    const cell = (field: Column): string | undefined => {
      const text = cells[columnOf[field] ?? -1];
      if (isOwn) return text?.replace(/^'/, "") || undefined;
      return (!format && text === "NULL" ? "" : text?.trim()) || undefined;
    };
    const [url, payload, tags] = [cell("url"), cell("payload"), cell("tags")];
    if (!isOwn) for (const field of ["id", "group"] as const) checkName(field, cell(field), warn);
    const dated = atTimeOfDay(cell("runAt"), cells[timeAt], warn);
    if (!dated && cells[timeAt] && columnOf.payload !== undefined)
      warn(`The file has a payload column, so ${names[timeAt]} is left out, unless runAt is only a date.`);
    const task: NewTask = {
      id: cell("id"),
      group: cell("group"),
      runAt: dated ?? cell("runAt"),
      delay: cell("delay"),
      timezone: cell("timezone"),
    };
    for (const field of LATER_FIELDS) {
      const text = cell(field);
      if (text) Object.assign(task, { [field]: field === "path" ? text : jsonIn(field, text) });
    }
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
