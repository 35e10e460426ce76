import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "./limits.ts";

/** A whole number and one unit, such as "90s". Stored as text, so that it reads back as it was written. */
export type Duration = `${number}${keyof typeof UNIT_MS}`;

const UNIT_MS = { w: 7 * DAY_MS, d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: SECOND_MS, ms: 1 } as const;

export function isDuration(text: string): text is Duration {
  return /^(0|[1-9]\d{0,14})(ms|[smhdw])$/.test(text);
}

export function durationMs(duration: Duration): number {
  const unit = duration.endsWith("ms") ? "ms" : (duration.at(-1) as keyof typeof UNIT_MS);
  return Number.parseInt(duration, 10) * UNIT_MS[unit];
}

export function formatDuration(ms: number): Duration {
  if (ms === 0) return "0s";
  const unit = (["d", "h", "m", "s"] as const).find((name) => ms % UNIT_MS[name] === 0) ?? "ms";
  return `${ms / UNIT_MS[unit]}${unit}`;
}
