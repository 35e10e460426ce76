import { readFileSync } from "node:fs";
import { type Bundle, type BundleOptions, bundle } from "../lib/bundle.ts";

const read = (name: string): string => readFileSync(new URL(`./${name}.lua`, import.meta.url), "utf8");

const MODULES = [
  "back",
  "count-steps",
  "fields",
  "front",
  "hash-commands",
  "position",
  "redis-on-disk",
  "section",
  "sections",
  "sorted-commands",
  "sorted-set",
];

export const COMMAND_FILE = new URL("./command.lua", import.meta.url);

/** The same script for Kvrocks, which refuses the first line's flags. This folder stands in for `redis` and `server`. */
export function bundleForDisk(file: URL, options: BundleOptions): Bundle {
  const modules = { ...Object.fromEntries(MODULES.map((name) => [name, read(name)])), server: read("server-on-disk") };
  return bundle(file, {
    ...options,
    modules: { ...modules, ...options.modules },
    lasting: MODULES,
    firstLine: "local kvrocks, redis = redis",
    prelude: 'redis = require("redis-on-disk")',
  });
}
