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

export function decodeBody(bytes: Buffer, contentType = ""): string {
  const charset = /;\s*charset="?([^\s";,]+)/i.exec(contentType)?.[1];
  try {
    const decoder = decoderFor(bytes, charset);
    // Some clients declare Latin-1 whatever they send. Its decoder takes any bytes, and would garble these.
    if (!decoder.encoding.startsWith("utf") && !isAscii(bytes) && isUtf8(bytes)) throw new TypeError("It is UTF-8.");
    return decoder.decode(bytes);
  } catch {
    throw new Problem(
      "invalid_json",
      `The body is not valid ${charset ? `in the charset ${quote(charset)}` : "UTF-8"}. Content-Type must name the charset that it has, as in charset=utf-8 or charset=windows-1252.`,
    );
  }
}
