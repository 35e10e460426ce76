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
    return decoderFor(bytes, charset).decode(bytes);
  } catch {
    throw new Problem(
      "invalid_json",
      `The body is not valid ${charset ? `in the charset ${quote(charset)}` : "UTF-8"}. Save it as UTF-8, or name its charset in Content-Type, as in charset=windows-1252.`,
    );
  }
}
