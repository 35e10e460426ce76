import type { Task } from "./task.ts";

const KIND_LENGTH = 200;
/** A number after one of these names the kind of failure. Any other mostly names an order, an address or a time. */
const BEFORE_CODE = /^(http|status|code|exit|error):?$/i;
const CODE = /^\d{1,3}\W?$/;

/** Why it last failed. One that has no failed attempt may still have an `endReason`. */
export const lastErrorOf = ({ history, endReason }: Pick<Task, "history" | "endReason">): string | undefined =>
  history.at(-1)?.error ?? endReason;

/** What errors have in common that differ only in their numbers and ids. */
export function errorKindOf(error: string): string {
  const words = error.split(/[\s\p{Cc}]+/u).filter(Boolean);
  const general = words.map((word, at) =>
    /\d/.test(word) && !(CODE.test(word) && BEFORE_CODE.test(words[at - 1] ?? "")) ? "…" : word,
  );
  return general.join(" ").slice(0, KIND_LENGTH).toWellFormed().trim() || "…";
}
