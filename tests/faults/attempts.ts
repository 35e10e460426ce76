import type { Delivery } from "./history.ts";

/** An attempt is in progress a little before its request arrives, and until its result has been recorded. */
const MARGIN_MS = 1000;
/** `sentAtMs` is rounded down to a second. */
const ROUNDING_MS = 999;

/** A delivery as its worker saw it, which differs from the receiver's view when either of them was held up. */
export interface Attempt extends Delivery {
  /** The worker surely had the answer before its timeout. */
  answeredInTime: boolean;
  inProgress: { fromMs: number; toMs: number };
}

/** In order. A request that arrived only after its timeout belongs where it was sent: Belfry had gone on without it. */
export function attemptsOf(deliveries: Delivery[], timeoutMs: number): Attempt[] {
  const attempts = deliveries.map((delivery) => {
    const { sentAtMs, answeredAtMs } = delivery;
    const atMs = delivery.atMs - sentAtMs >= timeoutMs ? sentAtMs + ROUNDING_MS : delivery.atMs;
    return {
      ...delivery,
      atMs,
      answeredInTime: answeredAtMs - sentAtMs < timeoutMs - MARGIN_MS,
      inProgress: {
        fromMs: Math.min(sentAtMs, atMs - MARGIN_MS),
        toMs: (answeredAtMs ?? atMs + timeoutMs) + MARGIN_MS,
      },
    };
  });
  return attempts.sort((a, b) => a.atMs - b.atMs);
}
