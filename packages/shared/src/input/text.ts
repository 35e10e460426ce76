import { isUtf8 } from "node:buffer";
import { Problem } from "./problem.ts";

/**
 * The encoding of JSON or CSV, which begin with ASCII. The detectors on npm guess by statistics, and misread short
 * texts in each of these three encodings.
 */
export function encodingOf(bytes: Buffer): "utf-8" | "utf-16le" | "utf-16be" | "windows-1252" {
  const start = bytes.toString("hex", 0, 2);
  if (/^(fffe|..00)/.test(start)) return "utf-16le";
  if (/^(feff|00..)/.test(start)) return "utf-16be";
  return isUtf8(bytes) ? "utf-8" : "windows-1252";
}

/** Windows-1252 is read as a stream, because some Node releases otherwise take it for Latin-1 and lose the euro sign. */
export function decodeText(bytes: Buffer, encoding: string): string {
  return new TextDecoder(encoding, { fatal: true }).decode(bytes, { stream: encoding === "windows-1252" });
}

/** A request's body as text. Windows-1252 must be declared, since a broken payload would pass for it too. */
export function decodeBody(bytes: Buffer, contentType = ""): string {
  const encoding = encodingOf(bytes);
  if (encoding === "windows-1252" && !/charset="?(iso-8859-1|latin1|windows-1252)/i.test(contentType)) {
    throw new Problem(
      "invalid_json",
      "The body is not valid UTF-8. Save it as UTF-8, or name its charset in Content-Type, as in charset=windows-1252.",
    );
  }
  try {
    return decodeText(bytes, encoding);
  } catch {
    throw new Problem("invalid_json", "The body begins as UTF-16 does, and is not valid UTF-16. Save it as UTF-8.");
  }
}
