import { pause, reached, world } from "../world/world.ts";

/** Until a process has noticed that a fault is over, and its calls have been made again. */
export const AFTERMATH_MS = 700;

/** `of` is a process, or the name of a server or of "clock" or "failover". The checks excuse only what a trouble explains. */
export function wasTroubled(some: unknown[], fromMs: number, toMs = world.nowMs): boolean {
  return world.troubles.some(
    (trouble) => some.includes(trouble.of) && trouble.fromMs <= toMs && trouble.toMs >= fromMs,
  );
}

export async function trouble(of: unknown, act): Promise<void> {
  const entry = { of, fromMs: world.nowMs, toMs: Number.POSITIVE_INFINITY };
  world.troubles.push(entry);
  await act();
  entry.toMs = world.nowMs + AFTERMATH_MS;
}

/** Around each deadline: a stall, a lease, a permit and a command's timeout. */
const DURATIONS_MS = [
  [5, 100],
  [100, 1000],
  [1000, 2200],
  [2200, 4000],
];

export function aWhile(): Promise<void> {
  const { between, pick, sometimes } = world.random;
  const ms = between(...(sometimes("long faults", 0.3) ? DURATIONS_MS.at(-1) : pick(DURATIONS_MS)));
  world.note(`which lasts ${ms} ms`, undefined, "outside");
  return pause(ms);
}

export async function raise(holder: object, field: string, by = 1): Promise<void> {
  holder[field] += by;
  await aWhile();
  holder[field] -= by;
}

export function countFault(name: string, subject = ""): void {
  world.note(`FAULT: ${name} ${subject}`, undefined, "outside");
  reached.add(`fault: ${name}`);
  world.faults++;
}
