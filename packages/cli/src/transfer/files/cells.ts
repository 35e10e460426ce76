import { RawJson } from "@belfry/client";
import { DAY_MS } from "@belfry/shared/model";
import { messageOf } from "@belfry/shared/platform";
import { parse as parsePostgresArray } from "postgres-array";
import { plainName, type Reading } from "../row.ts";

/** JSON where it is JSON, and otherwise a string, unless it was plainly meant as JSON. */
export function payloadOf(cell: string): RawJson {
  try {
    return new RawJson(cell);
  } catch (error) {
    if (!/^[{[]/.test(cell)) return new RawJson(JSON.stringify(cell));
    const isPython = /^[{[\s]+'/.test(cell);
    throw new Error(
      `payload is not valid JSON: ${isPython ? "it looks like a value of Python; write the column with json.dumps" : messageOf(error)}`,
    );
  }
}

export function jsonIn(field: string, cell: string) {
  try {
    return JSON.parse(cell);
  } catch {
    const form = field === "priority" ? "a number from 1 to 5" : "a JSON object";
    throw new Error(`${field} must be ${form}; if that column means something else, rename it`);
  }
}

const PYTHON_TEXT = /'[^'\\]*'|"[^"\\]*"/g;

function listIn(cell: string): string[] {
  // A list, tuple or set of Python, or an array of NumPy, which has no commas.
  if (/^[[({][\s,]*[\])}]$/.test(cell.replace(PYTHON_TEXT, "")) && /^.\s*['\])]/.test(cell))
    return (cell.match(PYTHON_TEXT) ?? []).map((text) => text.slice(1, -1));
  if (cell.startsWith("[")) return JSON.parse(cell);
  if (!/^\{[^{'].*\}$|^\{\}$/s.test(cell) || /^\{\s*"[^"]*"\s*:/.test(cell)) throw new Error("no list");
  return parsePostgresArray(cell).filter((tag) => tag !== null);
}

export function tagsOf(cell: string): string[] {
  if (!/^\[|^\{.*\}$|^\(('.*)?\)$/s.test(cell))
    return cell
      .split(/[,;|]/)
      .map((tag) => tag.trim())
      .filter(Boolean);
  try {
    return listIn(cell);
  } catch {
    throw new Error('tags must be separated by commas, or be a list like ["a", "b"] or {a,b}');
  }
}

export const isTimeOfDay = (name: string): boolean => ["time", "timeofday"].includes(plainName(name));

/** Spreadsheets and data frames write a date as a midnight with no offset. */
const MIDNIGHT = /[T ]0?0:00(:00(\.0+)?)?$/;

function dateIn(runAt: unknown): string | undefined {
  if (/^\d{13}$/.test(String(runAt)) && Number(runAt) % DAY_MS === 0)
    return new Date(Number(runAt)).toISOString().slice(0, 10);
  const text = typeof runAt === "string" ? runAt.replace(MIDNIGHT, "") : "";
  return /^[\d.]*$|:|\dT\d/.test(text) && !/^\d+\.\d+\.\d+$/.test(text) ? undefined : text;
}

/** A `runAt` that is only a date takes its time of day from the column `time`. Undefined where there is nothing to join. */
export function atTimeOfDay(runAt: unknown, time: unknown, warn: Reading["warn"]): string | undefined {
  const date = time === undefined || time === null || time === "" ? undefined : dateIn(runAt);
  if (!date) return undefined;
  if (typeof time !== "string" || !/^\d\d?:\d\d/.test(time.trim()))
    throw new Error(
      "runAt is only a date, and the column time has no time of day like 14:30; mend or rename that column",
    );
  warn("Where runAt is only a date, its time of day comes from the column time.");
  return `${date} ${time.trim()}`;
}
