import { type Decoder, decoderFor, wouldGarble } from "@belfry/shared/input";
import { SetupError } from "@belfry/shared/platform";

const SPREADSHEETS = [Buffer.from("PK\x03\x04"), Buffer.from("d0cf11e0", "hex")];

const NAME_THE_ENCODING =
  "Save it as UTF-8, or name its encoding: --encoding windows-1252 for Western Europe, windows-1250 for Central Europe, windows-1251 for Cyrillic.";

const START_BYTES = 64 * 1024;

type Chunks = AsyncIterable<Buffer>;

/** A file's text, with no byte-order mark, and every line ended by \n alone. */
export async function* decode(file: Chunks, encoding: string | undefined): AsyncGenerator<string> {
  const [start, chunks] = await withStart(file, START_BYTES);
  if (SPREADSHEETS.some((magic) => start.subarray(0, magic.length).equals(magic)))
    throw new SetupError("This is a spreadsheet or an archive. Save it as CSV first.");
  if (start[0] === 0x1f && start[1] === 0x8b)
    throw new SetupError("This file is compressed. Pipe it through gunzip, and give - as the file.");
  const decoder = decoderOf(start, encoding);
  if (wouldGarble(decoder, start.subarray(0, start.findLastIndex((byte) => byte < 0x80) + 1)))
    throw new SetupError(`The file is UTF-8, and --encoding ${encoding} would garble it. Leave that out.`);
  yield* tidied(decodeAll(chunks, decoder));
}

function decoderOf(start: Buffer, encoding: string | undefined): Decoder {
  try {
    return decoderFor(start, encoding);
  } catch {
    throw new SetupError(`--encoding ${encoding} is not known. It takes names such as windows-1252 or shift_jis.`);
  }
}

async function withStart(file: Chunks, length: number): Promise<[start: Buffer, whole: Chunks]> {
  const rest = file[Symbol.asyncIterator]();
  const read: Buffer[] = [];
  for (let bytes = 0; bytes < length; ) {
    const { done, value } = await rest.next();
    if (done) break;
    read.push(value);
    bytes += value.length;
  }
  async function* whole(): Chunks {
    yield* read;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return [Buffer.concat(read), whole()];
}

/** A line at a time, so that a mistake can be told with its line. Each chunk is handed on whole, or not at all. */
async function* decodeAll(chunks: Chunks, decoder: Decoder): AsyncGenerator<string> {
  let line = 1;
  let last = "";
  let remedy = NAME_THE_ENCODING;
  function read(bytes?: Buffer): string {
    let text: string;
    try {
      text = decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw new SetupError(`The file is not valid ${decoder.encoding.toUpperCase()} in line ${line}. ${remedy}`);
    }
    if (text.includes("\0"))
      throw new SetupError(
        `The file has a zero byte in line ${line}. If it is UTF-16, give --encoding utf-16le or utf-16be.`,
      );
    if (text.endsWith("\r") || (text.endsWith("\n") && last + text !== "\r\n")) line++;
    last = text.at(-1) ?? last;
    if (/[^\0-\x7f]/.test(text)) remedy = "What comes before it is, so mend that line.";
    return text;
  }
  for await (const chunk of chunks) yield linesOf(chunk).map(read).join("");
  yield read();
}

function linesOf(chunk: Buffer): Buffer[] {
  const ends = [...chunk.toString("latin1").matchAll(/[\r\n]\0?|$/g)].map((end) => end.index + end[0].length);
  return ends.map((end, index) => chunk.subarray(ends[index - 1] ?? 0, end));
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
