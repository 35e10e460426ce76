import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";

/** The build copies every Lua file beside the bundle, so they are below this module there too. */
const FOLDER = new URL("./", import.meta.url);

let paths: string[] | undefined;

/** No two Lua files have the same name, whatever their folders. */
export function readLua(name: string): string {
  paths ??= readdirSync(FOLDER, { recursive: true, encoding: "utf8" });
  const path = paths.find((one) => basename(one) === `${name}.lua`) ?? `${name}.lua`;
  return readFileSync(new URL(path, FOLDER), "utf8");
}
