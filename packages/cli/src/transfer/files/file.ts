import { SetupError } from "@belfry/shared/platform";
import type { Row } from "../row.ts";
import { csvRows } from "./csv.ts";
import { decode, withHead } from "./decode.ts";
import { jsonRows } from "./json.ts";
import { cutterFor } from "./json-items.ts";

/** The format is told from the content, since names lie and standard input has none. */
export async function* fileRows(
  bytes: AsyncIterable<Buffer>,
  encoding: string | undefined,
  warn: (message: string) => void,
  takesGroups = false,
): AsyncGenerator<Row[]> {
  let hasWarned = false;
  const texts = decode(bytes, encoding, () => {
    if (!hasWarned) warn("Some lines are not UTF-8, and are read as Windows-1252. If that is wrong, give --encoding.");
    hasWarned = true;
  });
  const [head, rest] = await withHead(texts, 128 * 1024);
  if (!/\S/.test(head)) throw new SetupError("The file is empty.");
  if (/^\s*(?:(?:```|\/\/|# ).*\r?\n\s*)+(?:\{\s*"|\[\s*\{)/.test(head))
    throw new SetupError("The file has a comment or a code fence before its JSON. Remove that.");
  const cutter = cutterFor(head);
  yield* cutter ? jsonRows(head, rest, cutter, warn, takesGroups) : csvRows(head, rest, warn, takesGroups);
}
