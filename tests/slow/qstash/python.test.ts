import { rmSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@belfry/tests/servers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { pythonWith, runIn } from "../languages/toolchains.ts";
import { ADMIN, useQStash } from "./sdk.ts";

const { belfry, tasks } = useQStash();
const dir = scratchDir();
let python;
beforeAll(async () => {
  python = join(await pythonWith(dir, ["qstash==3.4.0"]), "python");
});
afterAll(() => rmSync(dir, { recursive: true }));

test.each(["sync", "async"])("every method of the %s Python SDK does what its docs say, or is a 501", async (mode) => {
  await tasks().send("DELETE", "?force=true");
  const args = [join(import.meta.dirname, "use_sdk.py"), mode, `${belfry.api.url}/qstash`, ADMIN];
  expect(await runIn(dir, python, args)).toContain("not called: []\n");
});
