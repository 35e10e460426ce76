import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const at = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const SLOW = ["tests/slow/**/*.test.ts", "tests/faults/**/*.slow.test.ts"];

export default defineConfig({
  resolve: {
    alias: [
      { find: /^@belfry\/tests\/(.*)/, replacement: `${at("tests/support")}/$1.ts` },
      { find: "@belfry/client", replacement: at("packages/client/src/index.ts") },
      { find: /^@belfry\/shared\/(.*)/, replacement: `${at("packages/shared/src")}/$1/index.ts` },
      { find: /^@belfry\/cli\/(.*)/, replacement: `${at("packages/cli/src")}/$1.ts` },
      { find: /^@belfry\/(api|poller|worker)\/(.*)/, replacement: `${at("services")}/$1/src/$2.ts` },
    ],
  },
  test: {
    maxWorkers: 2,
    projects: [
      {
        extends: true,
        test: {
          name: "quick",
          include: ["{packages,services}/*/src/**/*.test.ts", "tests/**/*.test.ts"],
          exclude: SLOW,
          globalSetup: "tests/support/global-setup.ts",
          testTimeout: 90_000,
          hookTimeout: 90_000,
        },
      },
      {
        extends: true,
        test: { name: "slow", include: SLOW, fileParallelism: false, testTimeout: 360_000, hookTimeout: 600_000 },
      },
    ],
  },
});
