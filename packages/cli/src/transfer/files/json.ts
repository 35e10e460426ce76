import { type NewSchedule, type NewTask, RawJson } from "@belfry/client";
import { ExactNumber, Problem, readJson } from "@belfry/shared/input";
import { RULE_KINDS } from "@belfry/shared/model";
import { messageOf } from "@belfry/shared/platform";
import { toJson } from "../../manage/output.ts";
import { BY_COLUMN, GROUP_IN_PAYLOAD, LATER_FIELDS, namesRule, plainName, type Reading, type Row } from "../row.ts";
import { atTimeOfDay, isTimeOfDay, tagsOf } from "./cells.ts";
import type { Cutter, Item } from "./json-items.ts";

const CONTENT = [
  "id",
  "group",
  "timezone",
  "url",
  "target",
  "payload",
  "body",
  "bodyBase64",
  "contentType",
  "tags",
  "retry",
  "timeout",
  "expiresAfter",
  ...LATER_FIELDS,
];
const byPlainName = (names: string[]): Map<string, string> => new Map(names.map((name) => [plainName(name), name]));
const TASK_FIELDS = byPlainName([...CONTENT, "runAt", "delay"]);
const SCHEDULE_FIELDS = byPlainName([
  ...CONTENT,
  ...RULE_KINDS,
  "dialect",
  "startAt",
  "endAt",
  "maxRuns",
  "overlap",
  "misfire",
  "paused",
]);

function toRow(where: string, text: string, { groups, timezone, warn }: Reading): Row {
  const given = readJson(text);
  if (typeof given !== "object" || given === null || !text.startsWith("{")) throw new Error("it is not a JSON object");
  const names = Object.keys(given).map(plainName);
  const isSchedule = Object.keys(given).some(namesRule) && !names.includes("runat") && !names.includes("delay");
  const hasPayload = names.includes("payload") || names.includes("body");
  const hasGroup = groups || hasPayload;
  if (!hasGroup && names.includes("group")) warn(GROUP_IN_PAYLOAD);
  const fields: Record<string, unknown> = {};
  const others: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(given)) {
    const field = (isSchedule ? SCHEDULE_FIELDS : TASK_FIELDS).get(plainName(name));
    const isPayload =
      field === "group" ? !hasGroup : !hasPayload && [...LATER_FIELDS, "bodyBase64"].includes(field ?? "");
    if (!field || isPayload) others[name] = value;
    else if (field in fields) throw new Error(`it gives ${field} twice`);
    else if (field === "payload") fields.payload = new RawJson(toJson(value));
    else if (field.startsWith("body") || (value !== null && value !== ""))
      fields[field] = value instanceof ExactNumber ? value.text.replace(/^(\d+)\.0+$/, "$1") : value;
  }
  if (/^"[{[]/.test((fields.payload as RawJson | undefined)?.text ?? ""))
    warn(
      "Some payloads are strings that seem to hold JSON. They are delivered as strings; export them as JSON values to avoid that.",
    );
  const { url, ...rest } = fields;
  if (url && rest.target) throw new Error("it gives both url and target");
  if (url) rest.target = { url };
  if ([rest.runAt, rest.delay].some((time) => typeof time === "object"))
    throw new Error(`its time is an object, and must be a text or a number. Perhaps it ${BY_COLUMN}`);
  const timeName = Object.keys(others).find(isTimeOfDay);
  const dated = timeName && atTimeOfDay(rest.runAt, others[timeName], warn);
  if (dated) rest.runAt = dated;
  if (timezone && typeof rest.runAt === "number")
    warn('--timezone does not move a time that is a number. From pandas, write local times with date_format="iso".');
  if (typeof rest.tags === "string") rest.tags = tagsOf(rest.tags);
  if (typeof rest.id === "number") rest.id = String(rest.id);
  const hasContent = rest.payload || rest.body !== undefined;
  if (hasContent)
    for (const name of Object.keys(others).filter((name) => !dated || name !== timeName))
      warn(`"${name}" is no field of a task, and is left out where a row has a payload.`);
  else if (Object.keys(others).length > 0) rest.payload = new RawJson(toJson(others));
  return isSchedule
    ? { where, schedule: rest as unknown as NewSchedule & { id: string } }
    : { where, task: rest as NewTask, leftOut: hasContent ? toJson(others) : undefined };
}

export async function* jsonRows(
  head: string,
  rest: AsyncIterable<string>,
  cut: Cutter,
  reading: Reading,
): AsyncGenerator<Row[]> {
  let [count, lastLine] = [0, 0];
  function read(item: Item, index: number, items: Item[]): Row {
    count++;
    const sharesLine = item.line === lastLine || item.line === items[index + 1]?.line;
    const where = sharesLine ? `line ${item.line}, item ${count}` : `line ${item.line}`;
    lastLine = item.line;
    try {
      return "error" in item ? { where, error: item.error } : toRow(where, item.text, reading);
    } catch (error) {
      return {
        where,
        error:
          error instanceof Problem
            ? error.detail.replace("The body", "it").replace("at line 1, column", "at column")
            : messageOf(error),
      };
    }
  }
  yield cut(head).map(read);
  for await (const text of rest) yield cut(text).map(read);
  yield cut(undefined).map(read);
}
