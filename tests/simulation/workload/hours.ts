import { MINUTE_MS } from "@belfry/shared/model";
import { EPOCH_MS } from "../world/globals.ts";
import { world } from "../world/world.ts";

/** A minute begins while users are busy. */
const TURN_MS = Math.ceil(EPOCH_MS / MINUTE_MS) * MINUTE_MS;
const OFFSETS_MS = { UTC: 0, "Asia/Kolkata": 330 * MINUTE_MS };

const timeIn = (timezone: string, atMs: number): string =>
  new Date(atMs + OFFSETS_MS[timezone]).toISOString().slice(11, 16);

/** They are closed for one minute a day: the one that ends then, or the one that begins. */
export function drawHours() {
  const { pick } = world.random;
  const [timezone, closesAtMs] = [pick(Object.keys(OFFSETS_MS)), TURN_MS - pick([MINUTE_MS, 0])];
  return { from: timeIn(timezone, closesAtMs + MINUTE_MS), to: timeIn(timezone, closesAtMs), timezone };
}

export const isClosed = ({ to, timezone }, atMs: number): boolean => timeIn(timezone, atMs) === to;
