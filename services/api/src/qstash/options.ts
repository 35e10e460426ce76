// Reads what the headers of a message ask for.
import { badField, Refusal, readDuration } from "@belfry/shared/input";
import { limits } from "@belfry/shared/model";
import { Unsupported } from "./route.ts";

/** Each header is taken once. One that nothing has taken is refused, so that no option is ignored. */
export class Options {
  readonly #left = new Map<string, string>();

  constructor(headers: Record<string, unknown>) {
    for (const [given, value] of Object.entries(headers)) {
      const name = given.toLowerCase();
      const isOption =
        name === "content-type" || (name.startsWith("upstash-") && !name.startsWith("upstash-telemetry-"));
      if (isOption && value !== undefined && value !== null) this.#left.set(name, String(value).trim());
    }
  }

  /** An empty one is absent. */
  text(name: string): string | undefined {
    const value = this.#left.get(name);
    this.#left.delete(name);
    return value || undefined;
  }

  number(name: string, most: number): number | undefined {
    const text = this.text(name);
    return text === undefined ? text : wholeNumber(name, text, 0, most);
  }

  flag(name: string): boolean {
    const text = this.text(name)?.toLowerCase() ?? "false";
    if (text !== "true" && text !== "false") throw badField(name, "must be true or false");
    return text === "true";
  }

  ms(name: string, leastMs = 0, mostMs: number = limits.aheadMs): number | undefined {
    const text = this.text(name);
    return text === undefined ? text : durationIn(name, text, leastMs, mostMs);
  }

  /** All whose names begin so, by the rest of their names. */
  under(prefix: string): Record<string, string> {
    const found: [string, string][] = [];
    for (const [name, value] of this.#left)
      if (name.startsWith(prefix) && this.#left.delete(name)) found.push([name.slice(prefix.length), value]);
    return Object.fromEntries(found);
  }

  refuseRest(where = ""): void {
    for (const name of this.#left.keys())
      throw new Unsupported(
        name.startsWith("upstash-workflow-") ? "QStash's service for workflows" : `the header ${name}${where}`,
      );
  }
}

export function wholeNumber(name: string, text: string, least: number, most: number): number {
  if (!/^\d+$/.test(text) || Number(text) < least || Number(text) > most)
    throw badField(name, `must be a whole number from ${least} to ${most}`);
  return Number(text);
}

export function durationIn(name: string, text: string, leastMs: number, mostMs: number): number {
  const ms = readDuration(text);
  if (ms instanceof Refusal) throw badField(name, ms.message);
  if (ms < leastMs || ms > mostMs) throw badField(name, `must be from ${leastMs / 1000} to ${mostMs / 1000} seconds`);
  return ms;
}
