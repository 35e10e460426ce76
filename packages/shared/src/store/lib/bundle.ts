import { readFileSync } from "node:fs";
import { FENCE_LUA } from "../format/fence.ts";
import { LAYOUT_LUA } from "./layout.ts";

export interface Bundle {
  source: string;
  /** Those of the script's first line, or of the options. */
  flags: string;
  /** The names of its KEYS, in order. */
  keyNames: string[];
  /** For each line of `source`, where it was written, as "start.lua:12". */
  origins: string[];
}

export interface BundleOptions {
  /** In place of those on the script's first line. */
  flags?: string;
  /** Lua for modules, in place of their files. */
  modules?: Record<string, string>;
  /** One call may have the keys and the two arguments of several shards: see each-shard.lua. */
  servesMany?: boolean;
  /** Further modules that know nothing of a shard. */
  lasting?: string[];
  /** In place of the line with the flags. */
  firstLine?: string;
  /** Runs before the script, and may require modules. */
  prelude?: string;
}

/** Redis runs the whole source at each call, so a module that is required only where needed costs the others nothing. */
const REQUIRE = `local KEYS, ARGV, makers, made = KEYS, ARGV, {}, {}
local function require(name) made[name] = made[name] or makers[name]() return made[name] end`;

/** These know nothing of a shard, so a call that serves several makes them once. It makes the others anew for each. */
const LASTING = ["budget", "clock", "layout", "record", "server"];

/** The build copies every Lua file beside the bundle, so they are found there too. */
const readModule = (name: string): string => readFileSync(new URL(`./${name}.lua`, import.meta.url), "utf8");

const requiredBy = (text: string): string[] =>
  [...text.matchAll(/\brequire\("([\w-]+)"\)/g)].map(([, name]) => name as string);

/**
 * Joins a script and the modules that it requires into one source, since Redis has no `require`. A module is a file of
 * this folder that returns a table. Two have no file: `layout`, and `keys`, which has each key that any part declares
 * with `-- keys: a b`.
 */
export function bundle(file: URL, options: BundleOptions = {}): Bundle {
  const { modules: given, servesMany, lasting = [], firstLine, prelude = "" } = options;
  const modules = new Map([
    ["keys", ""],
    ["layout", LAYOUT_LUA],
  ]);
  function gather(text: string): void {
    for (const name of requiredBy(text)) {
      if (modules.has(name)) continue;
      const module = given?.[name] ?? readModule(name);
      modules.set(name, module);
      gather(module);
    }
  }
  const main = readFileSync(file, "utf8");
  gather(prelude + main);

  const declared = [...modules.values(), main].flatMap((text) => /^-- keys: (.+)$/m.exec(text)?.[1]?.split(" ") ?? []);
  const keyNames = [...new Set(declared)];
  modules.set("keys", `return { ${keyNames.map((name, index) => `${name} = KEYS[${index + 1}]`)} }`);

  const lines: string[] = [];
  const origins: string[] = [];
  function append(name: string, text: string): void {
    for (const [index, line] of text.split(/\r?\n/).entries()) {
      lines.push(line);
      origins.push(`${name}:${index + 1}`);
    }
  }
  const [shebang = ""] = main.split(/\r?\n/, 1);
  const [mainName, body] = [file.pathname.split("/").at(-1) as string, main.slice(shebang.length)];
  const flags = options.flags ?? shebang.split("flags=")[1] ?? "";
  append("bundle.ts", firstLine ?? `#!lua${flags && ` flags=${flags}`}`);
  append("bundle.ts", REQUIRE);
  for (const [name, text] of modules) append(`${name}.lua`, `makers["${name}"] = function() ${text}\nend`);
  append("bundle.ts", prelude);
  append("fence.ts", FENCE_LUA);
  append(mainName, servesMany ? `local function main() ${body}\nend` : body);
  if (servesMany) {
    append("bundle.ts", `local LASTING = { ${[...LASTING, ...lasting].map((name) => `"${name}"`)} }`);
    append("each-shard.lua", readModule("each-shard"));
  }
  return { source: lines.join("\n"), flags, keyNames, origins };
}
