import { readFileSync } from "node:fs";
import { readDuration } from "@belfry/shared/input";
import { type Duration, durationMs, nearestName } from "@belfry/shared/model";
import { type Address, messageOf, parseAddress, SetupError, type TlsFiles } from "@belfry/shared/platform";

/** Reads settings by kind. An empty one counts as unset, and a bad one is a SetupError that names it. */
export class Environment {
  readonly #values: NodeJS.ProcessEnv;
  readonly #known = new Set<string>();

  constructor(values: NodeJS.ProcessEnv) {
    this.#values = values;
  }

  text(name: string): string | undefined {
    this.#known.add(name);
    return this.#values[name]?.trim() || undefined;
  }

  /** The message leaves out the value, which may hold a password. */
  read<Value>(name: string, expected: string, parse: (text: string) => Value | undefined): Value | undefined {
    const text = this.text(name);
    const value = text === undefined ? undefined : parse(text);
    if (text !== undefined && value === undefined) throw new SetupError(`${name} must be ${expected}.`);
    return value;
  }

  integer(name: string, min: number, max: number): number | undefined {
    const fits = (text: string): boolean => /^\d+$/.test(text) && Number(text) >= min && Number(text) <= max;
    return this.read(name, `a whole number from ${min} to ${max}`, (text) => (fits(text) ? Number(text) : undefined));
  }

  duration(name: string, least: Duration, most: Duration): number | undefined {
    return this.read(name, `a duration from "${least}" to "${most}"`, (text) => {
      const ms = readDuration(text);
      return typeof ms === "number" && ms >= durationMs(least) && ms <= durationMs(most) ? ms : undefined;
    });
  }

  choice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    return this.read(name, `one of ${choices.join(", ")}`, (text) =>
      choices.find((choice) => choice === text.toLowerCase()),
    );
  }

  flag(name: string): boolean {
    return (
      this.read(name, "true or false", (text) =>
        /^(true|1|false|0)$/i.test(text) ? /^(true|1)$/i.test(text) : undefined,
      ) ?? false
    );
  }

  list(name: string): string[] | undefined {
    return this.text(name)
      ?.split(/[\s,]+/)
      .filter(Boolean);
  }

  /** `host:port` entries, each with or without a scheme that fits `scheme`. */
  addresses(name: string, defaultPort: number, scheme: RegExp): Address[] | undefined {
    return this.read(name, `addresses separated by commas, like localhost:${defaultPort}`, () => {
      const all =
        this.list(name)?.map((entry) => parseAddress(entry.replace(scheme, "").replace(/\/$/, ""), defaultPort)) ?? [];
      return all.length > 0 && all.every((address) => address !== undefined) ? all : undefined;
    });
  }

  /** `<prefix>_TLS_CA`, `_TLS_CERT` and `_TLS_KEY`, each the path of a PEM file. Undefined when none is set. */
  tlsFiles(prefix: string): TlsFiles | undefined {
    const [ca, cert, key] = ["CA", "CERT", "KEY"].map((part) => this.#file(`${prefix}_TLS_${part}`));
    if (!cert !== !key) throw new SetupError(`${prefix}_TLS_CERT and ${prefix}_TLS_KEY must be set together.`);
    return ca || cert ? { ca, cert, key } : undefined;
  }

  credentials(prefix: string): { username: string; password: string } | undefined {
    const [username, password] = [this.text(`${prefix}_USERNAME`), this.text(`${prefix}_PASSWORD`)];
    if (!username !== !password)
      throw new SetupError(`${prefix}_USERNAME and ${prefix}_PASSWORD must be set together.`);
    return username && password ? { username, password } : undefined;
  }

  /** A warning for each BELFRY_ variable that nothing read, except those that Kubernetes makes for a service. */
  unknown(): string[] {
    return Object.keys(this.#values)
      .filter((name) => name.startsWith("BELFRY_") && !this.#known.has(name))
      .filter(
        (name) =>
          !/_SERVICE_(HOST|PORT)|_PORT_\d+_|^BELFRY_TEST_/.test(name) && !this.#values[name]?.startsWith("tcp://"),
      )
      .map((name) => `${name} is not a setting; ${this.#adviceOn(name)}`);
  }

  #adviceOn(unknown: string): string {
    const bare = (name: string): string => name.slice("BELFRY_".length);
    const meant = /_(PORT|HOST)$/.test(unknown) ? "LISTEN" : nearestName(bare(unknown), [...this.#known].map(bare));
    return meant ? `did you mean BELFRY_${meant}?` : "docs/reference/configuration.md lists them.";
  }

  #file(name: string): Buffer | undefined {
    const path = this.text(name);
    try {
      const pem = path === undefined ? undefined : readFileSync(path);
      if (pem && !pem.includes("-----BEGIN ")) throw new Error("it is not in PEM format");
      return pem;
    } catch (error) {
      throw new SetupError(
        `${name} must be the path of a PEM file: ${(error as NodeJS.ErrnoException).code ?? messageOf(error)}.`,
      );
    }
  }
}
