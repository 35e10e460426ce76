import { readLua } from "../lua-files.ts";
import * as constants from "./constants.ts";

export interface Bundle {
  source: string;
  /** Each that it mentions as `key.name`. */
  keyNames: string[];
  /** For each line of `source`, where it was written, as "start.lua:12". */
  origins: string[];
}

/** Redis runs the whole source at each call. A module is made only if that call requires it, and then once. */
const REQUIRE = `local makers, made = {}, {}
local function require(name) made[name] = made[name] or makers[name]() return made[name] end`;

const namesIn = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, name]) => `${name}`);

function toLua(value: unknown): string {
  if (typeof value === "string") return `"${value.replace(/\W/g, (one) => `\\${one.charCodeAt(0)}`)}"`;
  if (Array.isArray(value)) return `{ ${value.map(toLua)} }`;
  if (value instanceof Object) return `{ ${Object.entries(value).map(([name, item]) => `${name} = ${toLua(item)}`)} }`;
  return String(value);
}

/**
 * Joins `main` and the modules that it requires into one source, since Redis has no `require`. A module is a Lua file,
 * unless it is `given`. Two are made here: `constants`, and for a `main` that requires it `keys`, which names its KEYS.
 */
export function bundle(firstLine: string, main: string, given: Record<string, string> = {}): Bundle {
  const modules = new Map<string, string>();
  function gather(text: string, path: string[]): void {
    for (const name of namesIn(text, /\brequire\("([\w-]+)"\)/g)) {
      if (path.includes(name)) throw new Error(`Lua modules require each other: ${[...path, name].join(", ")}`);
      if (modules.has(name) || name === "constants" || name === "keys") continue;
      const module = (given[name] ?? readLua(name)).replace(/^#!.*/, "");
      modules.set(name, module);
      gather(module, [...path, name]);
    }
  }
  gather(main, []);
  const keyNames = [...new Set(namesIn([...modules.values()].join("\n"), /\bkey\.([a-z_]+)/g))];
  if (main.includes('require("keys")'))
    modules.set("keys", `return { ${keyNames.map((name, n) => `${name} = KEYS[${n + 1}]`)} }`);
  modules.set("constants", `return ${toLua({ ...constants })}`);

  const parts = [
    { file: "bundle.ts", text: `${firstLine}\n${REQUIRE}` },
    ...[...modules].map(([name, text]) => ({
      file: `${name}.lua`,
      text: `makers["${name}"] = function() ${text}\nend`,
    })),
    { file: "bundle.ts", text: main },
  ];
  const origins = parts.flatMap(({ file, text }) => text.split("\n").map((_, index) => `${file}:${index + 1}`));
  return { source: parts.map(({ text }) => text).join("\n"), keyNames, origins };
}
