import type { Redis } from "ioredis";

const LOOK_EVERY_MS = 125;
/** A probe that has not got through by then is replaced, since its own socket may have been opened too early. */
const PROBE_EVERY_LOOKS = 2;
const PROBES_AT_ONCE = 4;

/**
 * A socket that has gone silent may be half open, or Redis may only be slow. To tell which, this opens further
 * connections. If one is answered while the first stays silent, the first is closed, and ioredis connects anew.
 */
export function closeWhenHalfOpen(node: Redis, afterMs: () => number): () => void {
  let lastSeen = "";
  let silentLooks = 0;
  let isReachable = false;
  const probes: Redis[] = [];

  function probe(): void {
    const options = {
      lazyConnect: true,
      retryStrategy: null,
      sentinelRetryStrategy: () => null,
      failoverDetector: false,
    };
    const other = node.duplicate(options).on("error", () => undefined);
    other.connect().then(
      () => {
        isReachable = probes.includes(other);
      },
      () => undefined,
    );
    if (probes.push(other) > PROBES_AT_ONCE) probes.shift()?.disconnect();
  }

  function reset(): void {
    [silentLooks, isReachable] = [0, false];
    for (const other of probes.splice(0)) other.disconnect();
  }

  function look(): void {
    const { stream, status } = node;
    const isWaiting = status === "ready" ? node.commandQueue.length > 0 : status.startsWith("connect");
    const seen = `${stream?.localPort} ${stream?.bytesRead}`;
    const isSilent = isWaiting && seen === lastSeen;
    lastSeen = seen;
    if (isSilent && isReachable) stream?.destroy(new Error("the connection is silent, though Redis answers a new one"));
    if (!isSilent || isReachable) reset();
    else if (++silentLooks * LOOK_EVERY_MS >= afterMs() && silentLooks % PROBE_EVERY_LOOKS === 1) probe();
  }

  // After a stall of this process, timers run before sockets are read.
  const timer = setInterval(() => setImmediate(look), LOOK_EVERY_MS).unref();
  return () => {
    clearInterval(timer);
    reset();
  };
}
