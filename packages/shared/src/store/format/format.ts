import { SetupError } from "@belfry/shared/platform";
import { FORMAT, readJson, type Store, wrongFormat } from "../runtime/index.ts";

export interface Format {
  version: number;
  partitions: number;
  /** It has a test clock. */
  isTest?: true;
}

/** Undefined where there is no store yet. */
export const readFormat = (store: Store) => readJson<Format>(store, "get", store.keys.meta("format"));

/** Refuses a store that this process could not run on, even after a migration. */
export function checkFormat({ keys, clock }: Store, { version, partitions, isTest }: Format): void {
  if (version > FORMAT) throw wrongFormat(version);
  if (partitions !== keys.partitions.length) {
    throw new SetupError(
      `The store was created with ${partitions} partitions, and BELFRY_PARTITIONS is ${keys.partitions.length}. Set it to ${partitions}.`,
    );
  }
  if (Boolean(isTest) !== clock.isTest) {
    const remedy = "Use another BELFRY_DATA_DIR or BELFRY_NAMESPACE.";
    throw new SetupError(
      isTest
        ? `This store was made with BELFRY_TEST_CLOCK=true, and only \`belfry standalone\` with that setting runs on it. ${remedy}`
        : `BELFRY_TEST_CLOCK is set, and this store was made without it. A test clock would run its real tasks early. ${remedy}`,
    );
  }
}
