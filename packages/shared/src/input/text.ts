import { isAscii, isUtf8 } from "node:buffer";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { Problem } from "./problem.ts";
import { quote } from "./refusal.ts";

export type Decoder = InstanceType<typeof TextDecoder>;

/**
 * As the Encoding Standard has it: a byte-order mark decides, then the declared name, and otherwise it is UTF-8. It
 * throws on bytes that do not fit. Node's own decoder takes Windows-1252 for Latin-1 in some releases.
 */
export const decoderFor = (start: Buffer, declared = "utf-8"): Decoder =>
  new TextDecoder(getBOMEncoding(start) ?? declared, { fatal: true });

/** A decoder such as Latin-1's takes any bytes, and so cannot refuse UTF-8 that was declared wrongly. */
export const wouldGarble = ({ encoding }: Decoder, bytes: Buffer): boolean =>
  !encoding.startsWith("utf") && !isAscii(bytes) && isUtf8(bytes);

export function decodeBody(bytes: Buffer, contentType = ""): string {
  const charset = /;\s*charset="?([^\s";,]+)/i.exec(contentType)?.[1];
  try {
    const decoder = decoderFor(bytes, charset);
    if (wouldGarble(decoder, bytes)) throw new TypeError("It is UTF-8.");
    return decoder.decode(bytes);
  } catch {
    throw new Problem(
      "invalid_json",
      `The body is not valid ${charset ? `in the charset ${quote(charset)}` : "UTF-8"}. Content-Type must name the charset that it has, as in charset=utf-8 or charset=windows-1252.`,
    );
  }
}
