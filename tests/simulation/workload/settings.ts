import { world } from "../world/world.ts";

/** What users have asked of a queue, of a group or of everything, and from when they can rely on it. */
export class Settings {
  values = {};
  /** When each change was sent. */
  changes: { atMs: number; values: object }[] = [];
  #sinceMs = {};

  /** `request` sends the change, and ends once it is answered. */
  async change(values: object, request): Promise<void> {
    this.changes.push({ atMs: world.nowMs, values });
    for (const name in values) this.#sinceMs[name] = Number.POSITIVE_INFINITY;
    await request();
    Object.assign(this.values, values);
    for (const name in values) this.#sinceMs[name] = world.nowMs;
  }

  /** Since when all of these have stood. Infinity while one is being changed. */
  sinceMs(...names: string[]): number {
    return Math.max(...names.map((name) => this.#sinceMs[name] ?? 0));
  }

  /** Undefined while it is being changed. */
  firm(name: string) {
    return this.sinceMs(name) <= world.nowMs ? (this.values[name] ?? undefined) : undefined;
  }

  /** Every value that it has had. */
  ever(name: string) {
    return this.changes.flatMap(({ values }) => values[name] ?? []);
  }
}
