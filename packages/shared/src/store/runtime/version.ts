import { SetupError, VERSION } from "@belfry/shared/platform";

/** The one format on which this release runs. */
export const FORMAT = 3;

/** The version of a store that `belfry copy-store` has begun and not finished. */
export const UNFINISHED_COPY = 1_000_000;

/** The version of a store whose place another server has taken. */
export const MOVED = 1_000_001;

/** Why a process cannot run on a store that has this other version. */
export function wrongFormat(version: number): SetupError {
  if (version === UNFINISHED_COPY)
    return new SetupError("This store is a copy that is not finished. Run the same `belfry copy-store` again.");
  if (version === MOVED)
    return new SetupError(
      "This store has moved to another server, and both would deliver. Start Belfry there. To bring the tasks back, or to use this store as it was, see `belfry copy-store --help`.",
    );
  const remedy =
    version > FORMAT
      ? "Run the release that wrote it, or a later one."
      : "Start this process again, and it migrates the store.";
  return new SetupError(`The store has format ${version}, and Belfry ${VERSION} runs on format ${FORMAT}. ${remedy}`);
}
