import { isUtf8 } from "node:buffer";
import { decodeText, encodingOf } from "@belfry/shared/input";
import { SetupError } from "@belfry/shared/platform";

const SPREADSHEETS = [Buffer.from("PK\x03\x04"), Buffer.from("d0cf11e0", "hex")];

type Chunks = AsyncIterable<Buffer>;

/** A file's text, with no byte-order mark, and every line ended by \n alone. */
export async function* decode(file: Chunks, given: string | undefined, onWindows: () => void): AsyncGenerator<string> {
  const [start, chunks] = await withStart(file, 4);
  if (SPREADSHEETS.some((magic) => start.equals(magic)))
    throw new SetupError("This is a spreadsheet or an archive. Save it as CSV first.");
  if (start[0] === 0x1f && start[1] === 0x8b)
    throw new SetupError("This file is compressed. Pipe it through gunzip, and give - as the file.");
  const encoding = given ?? encodingOf(start);
  const isUniform = given !== undefined || encoding.startsWith("utf-16");
  yield* tidied(isUniform ? decodeAll(chunks, encoding) : decodeLines(chunks, onWindows));
}

async function withStart(file: Chunks, length: number): Promise<[start: Buffer, whole: Chunks]> {
  const rest = file[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  while (start.length < length) {
    const { done, value } = await rest.next();
    if (done) break;
    start = Buffer.concat([start, value]);
  }
  async function* whole(): Chunks {
    yield start;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return [start.subarray(0, length), whole()];
}

async function* decodeAll(chunks: Chunks, encoding: string): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true });
  yield decoder.decode();
}

/** Each line is UTF-8 or Windows-1252 by itself, as in files that were joined. */
async function* decodeLines(chunks: Chunks, onWindows: () => void): AsyncGenerator<string> {
  function decodeSome(bytes: Buffer): string {
    if (isUtf8(bytes)) return bytes.toString();
    onWindows();
    const lines = bytes
      .toString("latin1")
      .split(/(?<=[\r\n])/)
      .map((line) => Buffer.from(line, "latin1"));
    return lines.map((line) => decodeText(line, isUtf8(line) ? "utf-8" : "windows-1252")).join("");
  }
  let held: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    held = Buffer.concat([held, chunk]);
    // Up to a line's end, or failing that up to the first byte of a character.
    const end =
      held.lastIndexOf("\n") + 1 ||
      Math.max(
        0,
        held.findLastIndex((byte) => byte < 0x80 || byte >= 0xc0),
      );
    yield decodeSome(held.subarray(0, end));
    held = held.subarray(end);
  }
  yield decodeSome(held);
}

async function* tidied(texts: AsyncGenerator<string>): AsyncGenerator<string> {
  let last: string | undefined;
  for await (const text of texts) {
    if (text === "") continue;
    const isSplitLineEnd = last?.endsWith("\r") && text.startsWith("\n");
    const fresh = last === undefined ? text.replace(/^\ufeff+/, "") : text.slice(isSplitLineEnd ? 1 : 0);
    last = text;
    yield fresh.replace(/\r\n?/g, "\n");
  }
}

/** The first `length` characters or so, and the rest. */
export async function withHead(
  texts: AsyncGenerator<string>,
  length: number,
): Promise<[head: string, rest: AsyncGenerator<string>]> {
  let head = "";
  while (head.length < length) {
    const { done, value } = await texts.next();
    if (done) break;
    head += value;
  }
  return [head, texts];
}
