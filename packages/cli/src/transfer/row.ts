import type { NewSchedule, NewTask } from "@belfry/client";
import { RULE_KINDS } from "@belfry/shared/model";
import type { TableFormat } from "./files/table-format.ts";

/** One task or schedule of a source, or the reason that it gives none. `where` is such as "line 7", and `leftOut` is what the task has no place for. */
export type Row = { where: string } & (
  | { task: NewTask; leftOut?: string }
  | { schedule: NewSchedule & { id: string } }
  | { error: string }
);

export type Good = Exclude<Row, { error: string }>;

export const itemOf = (row: Good): NewTask | (NewSchedule & { id: string }) =>
  "task" in row ? row.task : row.schedule;

/** A source hands over rows a few at a time, because waiting for each would cost more than reading it. */
export type Source = AsyncIterable<Row[]>;

export interface Defaults {
  url?: string;
  timezone?: string;
  /** The values of headers that an export masked. */
  header?: Record<string, string>;
  dateOrder?: "dmy" | "mdy";
}

/** How a file is to be read. */
export interface Reading {
  encoding?: string;
  format?: TableFormat;
  groups?: boolean;
  timezone?: string;
  warn(message: string): void;
}

/** So that `Run At`, `run_at` and `runAt` are one name. */
export const plainName = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

export const namesRule = (name: string): boolean => RULE_KINDS.some((kind) => kind === plainName(name));

/** Release 0.1.0 made such a column part of the payload, and receivers rely on that. */
export const GROUP_IN_PAYLOAD =
  "With no payload given, group becomes part of the payload. To make it the task's group, add --groups.";

/** Later releases added these. Each is a field only in a row that has a payload, since it would otherwise have been part of that. */
export const LATER_FIELDS = ["priority", "hours", "after", "path", "onFailure", "onSuccess"] as const;

export const BY_COLUMN = 'holds a data frame, and no list of tasks. Write it with to_json(orient="records")';

/** Far more than the largest task, even with every character escaped. */
export const MAX_ROW_CHARACTERS = 4 * 1024 * 1024;
