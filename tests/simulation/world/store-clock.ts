import { EPOCH_MS } from "./globals.ts";
import { DRIFT } from "./process.ts";
import { world } from "./world.ts";

/** Redis's clock, which drifts, and can be stepped. */
export class StoreClock {
  steps: { atMs: number; byMs: number }[] = [];
  #speed = 1 + DRIFT * (2 * world.random.fraction() - 1);

  get nowMs(): number {
    return this.steps.reduce((ms, { byMs }) => ms + byMs, EPOCH_MS + world.nowMs * this.#speed);
  }

  /** The latest that it would read now, had it kept any of the times that it has had since then. */
  latestMs(sinceMs: number): number {
    const since = this.steps.filter(({ atMs }) => atMs >= sinceMs);
    return this.nowMs + since.reduce((aheadMs, { byMs }) => Math.max(0, aheadMs - byMs), 0);
  }

  step(byMs: number): void {
    world.note(`Redis's clock steps by ${byMs} ms`);
    this.steps.push({ atMs: world.nowMs, byMs });
  }
}
