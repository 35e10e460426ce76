import type { Schedule, Spec } from "@belfry/shared/model";
import { randomText } from "@belfry/shared/platform";
import { decodeContent } from "../../runtime/index.ts";

const STAMP_LENGTH = 8;

/** A head is a JSON array of these, with null for what is absent. It is a stored format, so the list can only grow at its end. */
const HEAD = [
  "kind",
  "rule",
  "timezone",
  "givenAtMs",
  "createdAtMs",
  "digest",
  "runs",
  "nextRunAtMs",
  "lastRunAtMs",
  "startAtMs",
  "endAtMs",
  "untilMs",
  "maxRuns",
  "overlap",
  "misfire",
  "paused",
  "lastWasTriggered",
  "expiresAfterMs",
  "largePayloadBytes",
  "dialect",
  "forRules",
] as const satisfies (keyof Schedule)[];

export interface Stamped {
  schedule: Schedule;
  /** Random, and new at every change. */
  stamp: string;
}

export interface StoredSchedule extends Stamped {
  tags: string[];
  spec: Spec;
  payload: Buffer;
}

export function encodeHead(schedule: Schedule): string {
  const values = HEAD.map((name) => schedule[name]);
  return `${randomText(STAMP_LENGTH)}${JSON.stringify(values.slice(0, values.findLastIndex((value) => value !== undefined) + 1))}\n`;
}

export function decodeHead(id: string, record: Buffer): Stamped {
  const values: unknown[] = JSON.parse(record.toString("utf8", STAMP_LENGTH, record.indexOf("\n")));
  const schedule: Record<string, unknown> = { id };
  for (const [index, name] of HEAD.entries()) schedule[name] = values[index] ?? undefined;
  return { schedule: schedule as unknown as Schedule, stamp: record.toString("latin1", 0, STAMP_LENGTH) };
}

export function decodeSchedule(id: string, record: Buffer, largePayload?: Buffer | null): StoredSchedule {
  const content = decodeContent(record, record.indexOf("\n") + 1);
  return { ...decodeHead(id, record), ...content, payload: largePayload ?? content.payload };
}
