import { NOT_MEANT, RARE } from "./rare-paths.ts";

/** Counts the runs that reached each path: both ways of each marked `if`, each marked `catch`, and each kind of fault. */
export class Coverage {
  #runs = new Map<string, number>();

  add(paths: string[]): void {
    for (const path of paths) this.#runs.set(path, (this.#runs.get(path) ?? 0) + 1);
  }

  judge({ conditions, catches, faults }) {
    const branches = conditions.flatMap((text, index) => [
      [`branch: ${index + 1}`, `${text} -> true`],
      [`branch: -${index + 1}`, `${text} -> false`],
    ]);
    const named = (paths) => paths.map((path) => [path, path]);
    return Object.entries({ branches, catches: named(catches), faults: named(faults) }).flatMap(([kind, paths]) =>
      paths.map(([path, name]) => ({
        kind,
        name,
        runs: this.#runs.get(path) ?? 0,
        isMeant: !NOT_MEANT.includes(name),
      })),
    );
  }
}

/** Those that so many seeds must reach, and have not. Fewer may miss a path by chance. */
export const missedIn = (paths, seeds: number) =>
  paths.filter(({ name, isMeant, runs }) => isMeant && runs === 0 && seeds >= (RARE.includes(name) ? 10_000 : 1000));

export function summaryOf(paths): string {
  const count = (kind) => {
    const all = paths.filter((path) => path.kind === kind);
    return `${all.filter(({ runs }) => runs > 0).length} of ${all.length}`;
  };
  return `It reached ${count("branches")} branches of the scripts, ${count("catches")} places that catch a fault, and ${count("faults")} kinds of fault.`;
}
