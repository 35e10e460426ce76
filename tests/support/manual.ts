// Takes the examples out of the manual, so that tests can run them.
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { buildSync } from "esbuild";
import { onTestFinished } from "vitest";
import { BELFRY, cleanEnv, ROOT } from "./processes.ts";

export const read = (file) => readFileSync(resolve(ROOT, file), "utf8");

export const PAGES = readdirSync(join(ROOT, "docs"), { recursive: true })
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

export function blocks(file, heading, language) {
  const section = read(file)
    .split(/^#+ /m)
    .find((text) => text.startsWith(heading));
  return [...section.matchAll(/^ *```(\w+)\n(.*?)^ *```/gms)]
    .filter(([, kind]) => kind === language)
    .map(([, , code]) => code);
}

/** The settings that stand before a block's commands. */
export const settingsIn = (code) =>
  Object.fromEntries([...code.matchAll(/\b(BELFRY_\w+)='?([^\s']+)/g)].map(([, name, value]) => [name, value]));

/** Runs a block of commands against an api and a receiver's target. */
export async function shellOn({ api }, code, target?) {
  const local = code.replaceAll("localhost:8080", api.url).replace(/http:\/\/localhost:9000\/\w+/g, target?.url);
  const asCommand = `belfry() { BELFRY_URL=${api.url} "${process.execPath}" "${BELFRY}" "$@"; }`;
  return (await promisify(execFile)("bash", ["-eo", "pipefail", "-c", `${asCommand}\n${local}`], { env: cleanEnv }))
    .stdout;
}

/** The exports of a section's JavaScript. */
export async function recipe(heading, file = "docs/start/recipes.md") {
  // Inside the project, so that its imports are found.
  const dir = mkdtempSync(join(ROOT, "node_modules/.recipe-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(join(dir, "recipe.mjs"), blocks(file, heading, "js")[0].replace("@belfry/client", "./client.mjs"));
  buildSync({
    entryPoints: [join(ROOT, "packages/client/src/index.ts")],
    bundle: true,
    format: "esm",
    outfile: join(dir, "client.mjs"),
  });
  return import(join(dir, "recipe.mjs"));
}
