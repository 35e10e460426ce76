import { hash } from "node:crypto";
import { type Content, type NewTask, RawJson } from "@belfry/client";
import {
  checked,
  compactJson,
  newSchedule,
  newTask,
  Problem,
  readDuration,
  readInstant,
  readJson,
  refuseSpent,
  toTiming,
  toWhen,
} from "@belfry/shared/input";
import { MASK, TARGETS } from "@belfry/shared/model";
import { type Defaults, type Good, itemOf, type Row } from "./row.ts";

const payloadText = ({ payload }: Content): string | undefined =>
  payload instanceof RawJson ? payload.text : JSON.stringify(payload);

/** From what the task is, and not from its line, so that it stays the same when other rows are mended or removed. */
function idFor(task: NewTask, leftOut: string | undefined): string {
  const { runAt, delay, timezone, payload: _payload, ...rest } = task;
  const when = runAt === undefined ? ["in", readDuration(delay)] : readInstant(runAt, timezone);
  const fields = Object.entries(rest)
    .filter(([, value]) => value !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const more = leftOut && leftOut.length > "[]".length ? leftOut : undefined;
  return `import-${hash("sha256", JSON.stringify([when, fields, payloadText(task), more]), "base64url").slice(0, 22)}`;
}

/** The same for two rows where the api would take the second for a repeat of the first. */
export function contentDigest(row: Good): string {
  const { payload, tags, ...rest } = itemOf(row);
  const text = payloadText({ payload });
  const compact = text && compactJson(text);
  return idFor({ delay: "0s", ...rest, payload: compact, tags: tags && [...new Set(tags)].sort() }, undefined);
}

/** Answers the name of a masked header that `given` has no value for. Only masks are filled, so a secret goes nowhere new. */
function unmask(headers: Record<string, string> = {}, given: Record<string, string> = {}): string | undefined {
  for (const name of Object.keys(headers).filter((one) => headers[one] === MASK)) {
    const value = Object.entries(given).find(([one]) => one.toLowerCase() === name.toLowerCase())?.[1];
    if (value === undefined) return name;
    headers[name] = value;
  }
  return undefined;
}

/** Only a time that is not plainly ahead is read, because reading one in a zone is slow. */
export function isPast({ runAt, timezone }: NewTask, nowMs: number, inTwoDays: string): boolean {
  if (runAt === undefined || (typeof runAt === "string" && /^\d{4}-\d\d-\d\d/.test(runAt) && runAt > inTwoDays))
    return false;
  return Number(readInstant(runAt, timezone)) < nowMs;
}

const DAY_AND_MONTH = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b,?/;

/** Fills in the defaults and an id, in place. Answers why the row cannot be imported, if that is plain already. */
export function complete(row: Row, { url, timezone, header, dateOrder }: Defaults): string | undefined {
  if ("error" in row) return row.error;
  const item = itemOf(row);
  item.timezone ??= timezone;
  item.target ??= url === undefined || item.path ? undefined : { url };
  const masked = TARGETS.map((name) => unmask(item[name]?.headers, header)).find(Boolean);
  if (masked) return `the header ${masked} was masked in the export; give its value with --header '${masked}: …'`;
  if (!("task" in row)) return undefined;

  const { task } = row;
  if (task.runAt === undefined && task.delay === undefined)
    return 'it has no runAt or delay; to run it now, give a delay of "0s"';
  if (typeof task.runAt === "string" && DAY_AND_MONTH.test(task.runAt)) {
    if (DAY_AND_MONTH.exec(task.runAt)?.[4]?.length === 2)
      return `runAt "${task.runAt}" needs four digits for its year`;
    if (!dateOrder)
      return `runAt "${task.runAt}" does not begin with its year; give the order of day and month with --date-order dmy or mdy`;
    task.runAt = task.runAt.replace(DAY_AND_MONTH, dateOrder === "dmy" ? "$4-$3-$1" : "$4-$1-$3");
  }
  task.id ??= idFor(task, row.leftOut);
  return undefined;
}

/** What the api would refuse in a row by itself, found with the api's own schemas. */
export async function refusalOf(row: Good): Promise<string | undefined> {
  const item = itemOf(row);
  const payload = payloadText(item);
  const json = JSON.stringify({ ...item, payload: undefined });
  try {
    const input = readJson(payload === undefined ? json : `${json.slice(0, -1)},"payload":${payload}}`);
    const result =
      "task" in row
        ? toWhen(checked(newTask, input), Date.now())
        : refuseSpent(await toTiming(checked(newSchedule, input), Date.now()), row.schedule.paused);
    return result instanceof Problem ? result.detail : item.id === undefined ? "id: is required." : undefined;
  } catch (error) {
    if (error instanceof Problem) return error.detail;
    throw error;
  }
}
