/** A rule cannot be read. The message follows the field's name. */
export class RuleError extends Error {}

/** A rule over wall times: what a zone's clocks show, counted in milliseconds as if it were UTC. */
export interface WallRule {
  /** The first that it names after `wallMs`, if there is one within 100 years. */
  next(wallMs: number): number | undefined;
  /** A time that a clock change skips fires at the end of the gap, or `shifted` by its length, or not at all. */
  skipped: "gap-end" | "shifted" | "none";
  /** A time that the clocks show twice fires twice. Otherwise it fires the first time. */
  repeats: boolean;
}
