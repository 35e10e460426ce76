import { Problem } from "@belfry/shared/input";
import { refreshFormat, type Store } from "@belfry/shared/store";

/** Call it before storing anything that 0.1.0 could not read. `feature` begins a sentence, as in "A final cancel". */
export async function requireFormat2(store: Store, feature: string): Promise<void> {
  // Read again before refusing, so that every api takes the request as soon as one has answered the upgrade.
  if (store.format >= 2 || (await refreshFormat(store)) >= 2) return;
  throw new Problem(
    "upgrade_needed",
    `${feature} needs store format 2, and this store has format 1. Replace every process of 0.1.0, and run \`belfry upgrade\`.`,
  );
}
