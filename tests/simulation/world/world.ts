import { EventEmitter } from "node:events";
import { createClock } from "@sinonjs/fake-timers";
import { Process } from "./process.ts";
import { Random } from "./random.ts";

const MOST_EVENTS = 1_000_000;
/** No run is as long, and the library's timers can be no longer. */
const ENDS_BY_MS = 2_000_000;

/** The run in progress. */
export let world: World;

/** The faults that the run has had, and the places that have caught one. */
export const reached = new Set<string>();

/**
 * One run's time. It serves one event at a time, and lets all that follows from it settle before the next. So the code that
 * runs is always that of `current`, and no order is left to the machine.
 */
export class World extends EventEmitter {
  random: Random;
  /** The servers, the users and the checks. */
  outside: Process;
  current: Process;
  /** How long a message takes at most, with no fault. */
  latencyMs: number;
  /** No fault is on or will come, and users' code behaves. */
  isCalm = false;
  history: { atMs: number; by: string; text: string; about?: string }[] = [];
  failure: { rule: string; text: string; about?: string } | undefined;
  /** The real Redis is at work, and time stands still until it has answered. */
  heldBy: Promise<unknown> | undefined;
  /** It counts microseconds. */
  #timers = createClock(0);

  constructor(seed: number) {
    super();
    world = this;
    this.setMaxListeners(0);
    this.random = new Random(seed);
    this.outside = this.current = new Process("outside");
    this.latencyMs = this.random.pick([0.2, 1, 3]);
  }

  get nowMs(): number {
    return this.#timers.now / 1000;
  }

  schedule(atMs: number, act: () => void): void {
    if (atMs < ENDS_BY_MS) this.#timers.setTimeout(act, Math.max(1, Math.ceil(atMs * 1000 - 0.01) - this.#timers.now));
  }

  /** Runs a call of the real Redis, with nothing beside it. */
  hold(call) {
    return new Promise((resolve) => this.outside.after(0, () => (this.heldBy = call().then(resolve))));
  }

  /** `about` is a task's key, or a queue's name. */
  note(text: string, about?: string, by = this.current.name): void {
    this.history.push({ atMs: this.nowMs, by, text, about });
  }

  /** The first failure ends the run. */
  fail(rule: string, text: string, about?: string): void {
    this.failure ??= { rule, text, about };
  }

  async run(story: () => Promise<void>): Promise<void> {
    let isOver = false;
    story().then(
      () => (isOver = true),
      (error) => this.fail("crash", error.stack),
    );
    for (let events = 0; !isOver && !this.failure; events++) {
      if (events === MOST_EVENTS) return this.fail("spins", `time does not pass in ${this.current.name}`);
      try {
        this.#timers.next();
        // A tick that is asked for by a promise comes after all other promises.
        await (this.heldBy ?? 0);
        this.heldBy = undefined;
        await new Promise(process.nextTick);
      } catch (error) {
        this.fail("crash", error.stack);
      }
    }
  }
}

export const pause = (ms: number) => new Promise((resolve) => world.outside.after(ms, resolve));

/** Answers whether it came true in time. */
export async function until(condition, withinMs: number): Promise<boolean> {
  for (const endMs = world.nowMs + withinMs; world.nowMs < endMs; await pause(100)) if (await condition()) return true;
  return false;
}
