import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const at = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const SLOW = "tests/slow/**/*.test.ts";
/** These keep both cores busy, so each runs with nothing beside it. */
const ALONE = ["tests/slow/{fresh-clone,many-batches,upgrade,waiting-takes}.test.ts", "tests/faults/**/*.slow.test.ts"];
/** These need Kvrocks. */
const OF_DISK = [
  "packages/shared/src/store/disk/*.test.ts",
  "packages/shared/src/platform/redis/kvrocks-replicas.test.ts",
  "tests/disk/*.test.ts",
];
const OF_DASHBOARD = "tests/dashboard/*.test.ts";
/** These run on either server. */
const OF_STORE = ["{packages/shared/src/store,services/poller/src}/**/*.test.ts", "tests/{overview,past-runs}.test.ts"];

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
          exclude: [SLOW, ...ALONE, ...OF_DISK, OF_DASHBOARD],
          globalSetup: "tests/support/global-setup.ts",
          testTimeout: 90_000,
          hookTimeout: 90_000,
        },
      },
      {
        extends: true,
        test: {
          name: "disk",
          include: [...OF_DISK, ...OF_STORE],
          env: { BELFRY_TEST_STORE: "disk" },
          globalSetup: "tests/support/global-setup.ts",
          testTimeout: 240_000,
          hookTimeout: 240_000,
        },
      },
      {
        extends: true,
        test: {
          name: "dashboard",
          include: [OF_DASHBOARD],
          globalSetup: "tests/support/global-setup.ts",
          testTimeout: 240_000,
          hookTimeout: 240_000,
        },
      },
      {
        extends: true,
        test: {
          name: "slow",
          include: [SLOW],
          exclude: ALONE,
          testTimeout: 360_000,
          hookTimeout: 600_000,
        },
      },
      {
        extends: true,
        test: {
          name: "alone",
          include: ALONE,
          sequence: { groupOrder: 1 },
          fileParallelism: false,
          testTimeout: 360_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
