import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import { aborted } from "@belfry/shared/platform";
import { world } from "./world.ts";

/** The date at which every run begins. It is just before a minute, on which hours turn. */
export const EPOCH_MS = Date.UTC(2030, 0, 1, 0, 0, 56);

function clear(event): void {
  if (event) event.isCleared = true;
}

function setInterval(act, ms) {
  const interval = { isCleared: false, unref: () => interval };
  const tick = () => interval.isCleared || [setTimeout(tick, ms), act()];
  setTimeout(tick, ms);
  return interval;
}

/** Node's own keeps every signal that has a listener, and with it every past run. */
function anySignal(signals: AbortSignal[]): AbortSignal {
  const any = new AbortController();
  for (const signal of signals) void aborted(signal).then(() => any.abort());
  return any.signal;
}

/** From now on, time and chance are those of the process whose code is running. */
export function replaceGlobals(): void {
  Object.assign(globalThis, {
    setTimeout: (act, ms) => world.current.setTimeout(act, ms),
    setImmediate: (act) => world.current.after(0, act, "immediate"),
    setInterval,
    clearTimeout: clear,
    clearImmediate: clear,
    clearInterval: clear,
  });
  AbortSignal.any = anySignal;
  performance.now = () => world.current.monotonicMs;
  Date.now = () => Math.floor(EPOCH_MS + world.nowMs + world.current.dateOffsetMs);
  Math.random = () => world.random.fraction();
  crypto.randomBytes = (count) => world.random.bytes(count);
  syncBuiltinESMExports();
}
