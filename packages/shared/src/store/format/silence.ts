import { REPORT_EVERY_MS } from "../ops/reports/members.ts";

export const LOOK_EVERY_MS = REPORT_EVERY_MS / 4;
export const GONE_AFTER_MS = 10_000;

/**
 * Judges from one look after another whether pollers and workers have gone. It counts the looks that Redis answered. A
 * report's own time would not do: nobody can report while Redis is away, and all would seem dead at its return.
 */
export class Silence {
  hasSeenAnybody = false;
  #known: string[] = [];
  #looks = 0;

  get isLongEnough(): boolean {
    // Those that stop in good order leave no report. But an older api drops a live one's after an outage, until its next.
    return (this.#looks - 1) * LOOK_EVERY_MS >= (this.hasSeenAnybody ? GONE_AFTER_MS : 2 * REPORT_EVERY_MS);
  }

  noteLook(reports: string[]): void {
    this.hasSeenAnybody ||= reports.length > 0;
    this.#looks = reports.every((report) => this.#known.includes(report)) ? this.#looks + 1 : 1;
    this.#known = reports;
  }

  noteOutage(): void {
    this.#looks = 0;
  }
}
