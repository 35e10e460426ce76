// Bundles the workspace into dist/. It finds workspace packages through tsconfig's paths and needs no pnpm, so that it
// also runs when npm installs this repository from a git URL.
import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
} from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
/** The other libraries are bundled, which halves the time that a command or a service takes to start. */
const READ_OWN_FILES = /^(@fastify\/|@opentelemetry\/|etcd3$)/;
/** Those in CommonJS need it for Node's own modules. */
const REQUIRE =
  'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);';
const out = mkdtempSync(join(root, "dist.partial-"));

try {
  await build({
    absWorkingDir: root,
    entryPoints: { belfry: "packages/cli/src/main.ts" },
    outdir: out,
    tsconfig: "tsconfig.base.json",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    external: Object.keys(dependencies).filter((name) => READ_OWN_FILES.test(name)),
    banner: { js: `#!/usr/bin/env node\n${REQUIRE}` },
    logLevel: "warning",
  });

  const page = "packages/dashboard/src";
  await build({
    absWorkingDir: root,
    entryPoints: { dashboard: `${page}/main.tsx` },
    outdir: join(out, "dashboard"),
    tsconfig: "packages/dashboard/tsconfig.json",
    bundle: true,
    minify: true,
    format: "esm",
    logLevel: "warning",
  });
  for (const file of ["index.html", "icon.svg"]) copyFileSync(join(root, page, file), join(out, "dashboard", file));

  // Each chunk reads its Lua from beside itself.
  const source = join(root, "packages/shared/src");
  for (const file of readdirSync(source, { recursive: true }).filter((name) => name.endsWith(".lua"))) {
    if (existsSync(join(out, basename(file)))) throw new Error(`Two Lua files are named ${basename(file)}.`);
    copyFileSync(join(source, file), join(out, basename(file)));
  }
  chmodSync(join(out, "belfry.js"), 0o755);
  chmodSync(out, 0o755);
  rmSync(join(root, "dist"), { recursive: true, force: true });
  renameSync(out, join(root, "dist"));
} finally {
  rmSync(out, { recursive: true, force: true });
}
