import { setMaxListeners } from "node:events";

/** A terminal and a wrapper such as npx may each pass on the same Ctrl-C. Only a later one means "now". */
const IMPATIENT_AFTER_MS = 1000;

/** Aborts at SIGINT, SIGTERM or SIGHUP. A second one ends the process. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  let firstAtMs: number | undefined;
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () => {
      firstAtMs ??= performance.now();
      if (performance.now() - firstAtMs > IMPATIENT_AFTER_MS) process.exit(1);
      stop.abort();
    });
  }
  return stop.signal;
}
