import { nowMs } from "./clock.ts";

const UNITS: [unit: string, ms: number][] = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
];

export const count = (value: number): string => value.toLocaleString("en");

export const counted = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export function duration(ms: number): string {
  const [unit, size] = UNITS.find(([, unitMs]) => ms >= unitMs) ?? ["ms", 1];
  return `${(ms / size).toLocaleString("en", { maximumFractionDigits: ms < 10 * size ? 1 : 0 })} ${unit}`;
}

export function relative(at: string): string {
  const ms = Date.parse(at) - nowMs();
  return Math.abs(ms) < 1000 ? "now" : ms > 0 ? `in ${duration(ms)}` : `${duration(-ms)} ago`;
}

/** In the viewer's zone, unless another is given. */
export function moment(at: string, timeZone?: string): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium", timeZone });
}

export const clock = (at: string): string => new Date(at).toLocaleTimeString(undefined, { timeStyle: "short" });
export const day = (at: string): string =>
  new Date(at).toLocaleDateString(undefined, { month: "short", day: "numeric" });

export const bytes = (value: number): string =>
  value < 2 ** 30 ? `${count(Math.round(value / 2 ** 20))} MiB` : `${(value / 2 ** 30).toFixed(1)} GiB`;

export const WAITING = {
  paused: "a pause",
  rate: "the queue's rate limit",
  concurrency: "the queue's concurrency limit",
  breaker: "the queue's open breaker",
  slots: "the share of the workers that a slow target may hold",
  group: "an earlier task of its group, or the group's limits or pause",
  consumer: "the lack of a consumer that takes its tasks",
  backoff: "the wait before its next attempt",
};
