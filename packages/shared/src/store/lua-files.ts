import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";

/** The build copies every Lua file beside the bundle, so they are below this module there too. */
const FOLDER = new URL("./", import.meta.url);

let texts: Map<string, string> | undefined;

/** The first call reads them all, since a process may later have no file to spare. No two have the same name. */
export function readLua(name: string): string {
  texts ??= new Map(
    readdirSync(FOLDER, { recursive: true, encoding: "utf8" })
      .filter((path) => path.endsWith(".lua"))
      .map((path) => [basename(path, ".lua"), readFileSync(new URL(path, FOLDER), "utf8")]),
  );
  const text = texts.get(name);
  if (text === undefined) throw new Error(`There is no Lua file named ${name}.`);
  return text;
}
