// Bundles the product with the simulator. Its code is as it stands, but for marks, a planted bug, and the stand-ins.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { markCatches, markLua } from "./marks.ts";

const root = fileURLToPath(new URL("../..", import.meta.url));
const STORE = "packages/shared/src/store";
const standIn = (name: string) => join(root, "tests/simulation/stand-ins", `${name}.ts`);

const MARKED_LUA = /^(kernel|rules|ops\/(dispatch|groups|limits|partitions|pull|queues|schedules|tasks|upkeep))\//;
const MARKED_CATCHES =
  /^(services\/(poller\/|worker\/src\/(?!delivery)|api\/src\/open\/)|packages\/shared\/src\/permits\/)/;

/** `plant` replaces one piece of one file. Answers what the marks stand for. */
export async function bundle(outfile: string, plant?: { file: string; old: string; new: string }) {
  const marks = { conditions: [], catches: [] };
  let isPlanted = !plant;

  function read(file: string): string {
    const text = readFileSync(join(root, file), "utf8");
    if (file !== plant?.file || text.split(plant.old).length !== 2) return text;
    isPlanted = true;
    return text.replace(plant.old, () => plant.new);
  }

  function luaFiles(): string {
    const files = readdirSync(join(root, STORE), { recursive: true }).filter((file) => file.endsWith(".lua"));
    const texts = files.sort().map((file) => {
      const text = read(join(STORE, file));
      return [basename(file, ".lua"), MARKED_LUA.test(file) ? markLua(file, text, marks.conditions) : text];
    });
    return `const texts = new Map(${JSON.stringify(texts)}); export const readLua = (name) => texts.get(name);`;
  }

  function contentsOf(file: string): string {
    if (file === `${STORE}/lua-files.ts`) return luaFiles();
    const [, name] = /^packages\/shared\/src\/platform\/(random|slice)\.ts$/.exec(file) ?? [];
    if (name) return `export * from ${JSON.stringify(standIn(name))}`;
    return MARKED_CATCHES.test(file) ? markCatches(file, read(file), marks.catches) : read(file);
  }

  function setup(builder): void {
    const { resolve } = createRequire(import.meta.url);
    builder.onResolve({ filter: /^(ioredis|etcd3|undici)$/ }, ({ path }) => ({ path: standIn(path) }));
    builder.onResolve({ filter: /^real:/ }, ({ path }) => ({ path: resolve(path.slice("real:".length)) }));
    builder.onLoad({ filter: /\/src\/.*\.ts$/ }, ({ path }) => ({
      contents: contentsOf(relative(root, path)),
      loader: "ts",
    }));
  }

  await build({
    absWorkingDir: root,
    entryPoints: ["tests/simulation/player.ts"],
    outfile,
    tsconfig: "tsconfig.base.json",
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    loader: { ".lua": "text" },
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
    plugins: [{ name: "simulation", setup }],
    logLevel: "error",
  });
  if (!isPlanted) throw new Error(`${plant.file} does not have this exactly once: ${plant.old}`);
  return marks;
}
