import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 10;

let sliceEndsAtMs = 0;
let nextSlice: Promise<void> | undefined;

/**
 * Runs a step of a long computation when there is time for it. All callers share one slice in each turn of the event
 * loop, so however many there are, sockets and timers are served in between.
 */
export async function inSlice<Result>(step: () => Result): Promise<Result> {
  while (performance.now() > sliceEndsAtMs) {
    nextSlice ??= nextTurn().then(() => {
      nextSlice = undefined;
      sliceEndsAtMs = performance.now() + SLICE_MS;
    });
    await nextSlice;
  }
  return step();
}
