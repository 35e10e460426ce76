import { SetupError } from "@belfry/shared/platform";
import { BY_COLUMN, type Reading, type Row } from "../row.ts";
import { csvRows } from "./csv.ts";
import { decode, withHead } from "./decode.ts";
import { jsonRows } from "./json.ts";
import { cutterFor } from "./json-items.ts";

const MAX_WARNINGS = 20;
/** How pandas' other orientations begin: columns, index, split, table and values. */
const DATA_FRAME =
  /^\s*(\{\s*("(?!payload)[^"]*"\s*:\s*\{\s*"0"\s*:|"0"\s*:\s*\{|"columns"\s*:\s*\[|"schema"\s*:\s*\{\s*"fields")|\[\s*\[)/;

/** The format is told from the content, since names lie and standard input has none. */
export async function* fileRows(bytes: AsyncIterable<Buffer>, given: Reading): AsyncGenerator<Row[]> {
  const warned = new Set<string>();
  function warn(message: string): void {
    if (warned.size < MAX_WARNINGS && warned.size < warned.add(message).size) given.warn(message);
  }
  const [head, rest] = await withHead(decode(bytes, given.encoding), 128 * 1024);
  if (!/\S/.test(head)) throw new SetupError("The file is empty.");
  if (/^\s*(?:(?:```|\/\/|# ).*\r?\n\s*)+(?:\{\s*"|\[\s*\{)/.test(head))
    throw new SetupError("The file has a comment or a code fence before its JSON. Remove that.");
  if (DATA_FRAME.test(head)) throw new SetupError(`The file ${BY_COLUMN}.`);
  const [cutter, reading] = [cutterFor(head), { ...given, warn }];
  if (cutter && given.format) throw new SetupError("--format is for tables, and this file is JSON. Leave it out.");
  yield* cutter ? jsonRows(head, rest, cutter, reading) : csvRows(head, rest, reading);
}
