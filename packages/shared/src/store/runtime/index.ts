// What operations are built on.

export { leastStoreMs, type Reading, StoreClock, surelyAtMs } from "./clock.ts";
export * from "./constants.ts";
export { Keys } from "./keys.ts";
export * from "./record.ts";
export { loadProgram, metaScript, shardScript, swap } from "./script.ts";
export { sharedScript } from "./shared-script.ts";
export * from "./store.ts";
export { MOVED, UNFINISHED_COPY, wrongFormat } from "./version.ts";
