import { closest, distance } from "fastest-levenshtein";

/** Two letters of five, as in "dealy". */
const MOST_CHANGED = 0.4;
const SHORTEST_STEM = 4;

/** The known name that `given` was probably meant to be: one that it nearly spells, extends or shortens. */
export function nearestName(given: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const nearest = closest(given, known);
  if (distance(given, nearest) <= MOST_CHANGED * Math.max(given.length, nearest.length)) return nearest;
  return known.find(
    (name) =>
      Math.min(name.length, given.length) >= SHORTEST_STEM && (given.startsWith(name) || name.startsWith(given)),
  );
}
