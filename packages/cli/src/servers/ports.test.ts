import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { ROOT } from "@belfry/tests/processes";
import { expect, test } from "vitest";
import { freePort } from "./ports.ts";

test("a port that one process was given is given to no other, although nothing listens there yet", async () => {
  const port = await freePort();
  const program = `import { freePort } from "${new URL("./ports.ts", import.meta.url)}";
    let port = ${port};
    console.log(await freePort(() => port++));`;
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--import=tsx", "--input-type=module", "-e", program],
    {
      cwd: ROOT,
      env: { ...process.env, TSX_TSCONFIG_PATH: "tsconfig.base.json", FORCE_COLOR: "0" },
    },
  );
  expect(Number(stdout)).toBeGreaterThan(port);
});
