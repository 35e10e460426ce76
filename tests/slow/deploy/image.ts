import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { cleanEnv, ROOT } from "@belfry/tests/processes";
import { programForTests } from "@belfry/tests/programs";

export const run = (command, args, options = {}) =>
  promisify(execFile)(command, args, { maxBuffer: 2 ** 26, ...options });

/** Follows the Dockerfile with a folder under `dir` for each stage, on the Node.js release that it names. */
export async function buildImage(dir: string) {
  const node = await programForTests("node");
  const PATH = `${dirname(node)}${delimiter}${process.env.PATH}`;
  const context = join(dir, "context");
  const { stdout: files } = await run("git", ["ls-files", "-co", "--exclude-standard"], { cwd: ROOT });
  for (const file of files.trim().split("\n"))
    if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(context, file));
  // As in a clone that was made under umask 077.
  await run("chmod", ["-R", "go=", context]);

  let stage;
  const steps = {
    FROM([base, , name = "final"]) {
      if (!base.startsWith("node:24.")) throw new Error(`${base} is not Node.js 24`);
      stage = { root: join(dir, name), env: { PATH } };
    },
    WORKDIR([path]) {
      stage.cwd = join(stage.root, path);
      mkdirSync(stage.cwd, { recursive: true });
    },
    COPY(words) {
      const from = words[0].startsWith("--from=") ? join(dir, words.shift().slice(7)) : context;
      const to = words.pop();
      for (const path of words)
        cpSync(join(from, path), join(stage.cwd, to, to.endsWith("/") ? basename(path) : ""), {
          recursive: true,
          verbatimSymlinks: true,
        });
    },
    RUN: (words) =>
      run("sh", ["-c", words.join(" ")], { cwd: stage.cwd, env: { ...cleanEnv, NODE_ENV: undefined, ...stage.env } }),
    ENV(words) {
      for (const [name, value] of words.map((word) => word.split("=")))
        stage.env[name] = value.replace(/^\//, `${stage.root}/`).replace("$PATH", stage.env.PATH);
    },
    USER: ([user]) => Object.assign(stage, { user }),
    ENTRYPOINT: (words) => Object.assign(stage, { entrypoint: JSON.parse(words.join(" ")) }),
    EXPOSE() {},
    CMD() {},
  };
  for (const line of readFileSync(join(context, "Dockerfile"), "utf8").match(/^[A-Z].*/gm)) {
    const [instruction, ...words] = line.split(" ");
    await steps[instruction](words);
  }
  return stage;
}

/** Puts native addresses in place of a deployment's own, in every string of `value`. */
export function relocate(value, addresses: Record<string, string>) {
  const pattern = new RegExp(
    Object.keys(addresses)
      .map((text) => text.replace(/[.()]/g, "\\$&"))
      .join("|"),
    "g",
  );
  return JSON.parse(JSON.stringify(value).replace(pattern, (found) => addresses[found]));
}
