import { deploy } from "@belfry/tests/processes";
import { expect, inject, onTestFinished } from "vitest";

/** For a test that needs settings of its own. */
export async function ownBelfry(settings, mode = "standalone", roles?: string[]) {
  const belfry = await deploy(mode, inject("servers"), settings, roles);
  onTestFinished(async () => {
    await belfry.stop();
    expect(belfry.output()).not.toMatch(/"level":"error"|Warning:/);
  });
  return belfry;
}
