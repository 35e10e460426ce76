import { world } from "./world.ts";

/** In the order in which Node.js serves what a frozen process has missed. */
const PHASES = { timer: 0, input: 1, immediate: 2 };

/** NTP keeps each clock within this of the right speed. */
export const DRIFT = 0.0004;

/** Has its own clocks and timers. It can freeze or die between any two events. */
export class Process {
  name: string;
  isDead = false;
  /** How far its date is from the world's. */
  dateOffsetMs = 0;
  #speed = 1 + DRIFT * (2 * world.random.fraction() - 1);
  #bornAtMs = world.nowMs - world.random.between(100, 1000);
  #freezes = 0;
  #unfinished = [];
  #missed = [];
  #countdowns = [];
  #onDeath = new Set<() => void>();

  constructor(name: string) {
    this.name = name;
  }

  get monotonicMs(): number {
    return (world.nowMs - this.#bornAtMs) * this.#speed;
  }

  after(ms: number, act, phase: keyof typeof PHASES = "input") {
    const event = { act, phase, isCleared: false, unref: () => event };
    world.schedule(world.nowMs + ms, () => this.#serve(event));
    return event;
  }

  /** As a message comes. */
  soon(act, lateMs = 0) {
    return this.after(lateMs + 0.05 + world.latencyMs * world.random.fraction(), act);
  }

  /** Timers count from the last whole millisecond, so those of one fire together, and a little early. */
  setTimeout(act, ms = 1) {
    const atMs = Math.floor(this.monotonicMs + 1e-6) + (ms >= 1 ? Math.floor(ms) : 1);
    return this.after(this.#bornAtMs + atMs / this.#speed - world.nowMs, act, "timer");
  }

  freeze(): void {
    this.#freezes++;
  }

  /** Calls `act` as the last of that many further events begins. */
  atEvent(count: number, act): void {
    this.#countdowns.push({ count, act });
  }

  /** For the rest of a step in which it has frozen. */
  onceAwake(act): void {
    if (this.#freezes > 0) this.#unfinished.push(act);
    else act();
  }

  thaw(): void {
    if (--this.#freezes > 0) return;
    for (const act of this.#unfinished.splice(0)) act();
    for (const event of this.#missed.splice(0).sort((a, b) => PHASES[a.phase] - PHASES[b.phase]))
      world.schedule(world.nowMs, () => this.#serve(event));
  }

  kill(): void {
    this.isDead = true;
    for (const tell of this.#onDeath) world.outside.soon(tell);
    this.#onDeath.clear();
  }

  /** Answers the function that takes it back. */
  onDeath(tell: () => void) {
    if (this.isDead) world.outside.soon(tell);
    else this.#onDeath.add(tell);
    return () => this.#onDeath.delete(tell);
  }

  #serve(event): void {
    if (event.isCleared || this.isDead) return;
    if (this.#freezes > 0) return void this.#missed.push(event);
    world.current = this;
    if (this.#countdowns.length > 0)
      this.#countdowns = this.#countdowns.filter((one) => --one.count > 0 || void one.act());
    event.act();
  }
}

/** One direction of a connection. Messages keep their order. */
export class Pipe {
  #receiver: Process;
  #messages = [];
  #lastAtMs = 0;

  constructor(receiver: Process) {
    this.#receiver = receiver;
  }

  send(message: () => void, lateMs = 0): void {
    this.#messages.push(message);
    this.#lastAtMs = Math.max(this.#lastAtMs, world.nowMs + lateMs);
    this.#receiver.soon(() => this.#messages.shift()(), this.#lastAtMs - world.nowMs);
  }
}

/** Runs `work` as another process, and answers as that does. The call never ends if that process dies. */
export function callInto(other: Process, work, lateMs = 0) {
  const caller = world.current;
  return new Promise((resolve, reject) =>
    other.soon(async () => {
      const [outcome] = await Promise.allSettled([(async () => work())()]);
      caller.soon(() => (outcome.status === "fulfilled" ? resolve(outcome.value) : reject(outcome.reason)));
    }, lateMs),
  );
}
