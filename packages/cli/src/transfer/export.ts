import type { Content, Filter, QueueClient, Schedule, State, Task } from "@belfry/client";
import { checked, preview, readJson, refuseSpent, toTiming } from "@belfry/shared/input";
import { hasEnded, RESERVED_ID_PREFIX, remainderOf, TARGETS } from "@belfry/shared/model";
import { stringify } from "csv-stringify/sync";
import type { Session } from "../manage/action.ts";
import { textOf, toJson, warn, write } from "../manage/output.ts";
import { membersFirst } from "./members-first.ts";
import { LATER_FIELDS } from "./row.ts";

export const CSV_COLUMNS = [
  "id",
  "runAt",
  "url",
  "payload",
  "tags",
  "state",
  "attempts",
  "lastError",
  "group",
  "priority",
  "hours",
  "after",
  "path",
];

export interface ExportOptions {
  queue: string;
  format: "jsonl" | "csv";
  state?: State;
  tag?: string;
  group?: string;
}

function contentOf(item: Task | Schedule): object {
  const { group, target, retry, timeout, expiresAfter, tags, contentType, body, payload } = item;
  const later = [...LATER_FIELDS, "bodyBase64" as const].map((name) => [name, (item as Task)[name]]);
  // Where a row says nothing of its content, an import would make these its payload.
  const needsBody = payload === undefined && (group !== undefined || later.some(([, value]) => value !== undefined));
  return {
    ...{ group, target, retry, timeout, expiresAfter },
    ...Object.fromEntries(later),
    ...{ tags, contentType, body: body ?? (needsBody ? null : undefined), payload },
  };
}

/** Only a group's own list has the order of its tasks that are due together, so a group with several comes by itself. */
async function* tasksOf(queue: QueueClient, filter: Filter): AsyncGenerator<Task> {
  const listed = new Set<string | undefined>();
  if (filter.state === "scheduled" && filter.group === undefined && filter.tag === undefined) {
    for await (const { group, unfinished } of queue.groups.list())
      if (unfinished > 1 && listed.size < listed.add(group).size)
        yield* queue.tasks.list({ state: "scheduled", group });
  }
  for await (const task of queue.tasks.list(filter)) if (!listed.has(task.group)) yield task;
}

/** As a PUT that makes it go on from where it is. */
function continuation(schedule: Schedule): object {
  const { id, overlap, misfire, paused } = schedule;
  return { id, ...remainderOf(schedule), overlap, misfire, paused, ...contentOf(schedule) };
}

/** A rule can run out while its schedule is paused, and an import would refuse it. */
async function hasRunsLeft(schedule: Schedule): Promise<boolean> {
  if (hasEnded(schedule, Date.now())) return false;
  if (!schedule.paused || !(schedule.endAt ?? schedule.rrule)) return true;
  const { maxRuns: _left, ...rule } = remainderOf(schedule);
  const timing = await toTiming(checked(preview, readJson(JSON.stringify(rule))), Date.now());
  return !refuseSpent(timing, true);
}

/** An apostrophe keeps a spreadsheet from taking a cell for a formula, or an id for a number or a date. */
const asText = (cell: string): string =>
  /^\s*[=+\-@'＝＋－＠]|^[\t\r]|^[\d\s.,:/%eE+-]+$|^(true|false)$/i.test(cell) ? `'${cell}` : cell;

function csvLine({
  id,
  group,
  runAt,
  target,
  payload,
  body,
  tags,
  state,
  attempts,
  history,
  priority,
  hours,
  after,
  path,
}: Task): string {
  const rules = [priority, hours, after].map((value) => (value ? toJson(value) : ""));
  const url = target && "url" in target ? target.url : undefined;
  const cells = [id, runAt, url, body === undefined ? payload : JSON.stringify(body), tags, state].map((cell) =>
    asText(textOf(cell)),
  );
  return stringify(
    [
      [
        ...cells,
        String(attempts),
        asText(history?.at(-1)?.error ?? ""),
        asText(group ?? ""),
        ...rules,
        asText(path ?? ""),
      ],
    ],
    {
      quoted_match: /[;\t]|^\s|\s$/,
    },
  );
}

export async function exportQueue(
  { belfry }: Session,
  { queue: name, format, state, tag, group }: ExportOptions,
): Promise<void> {
  const queue = belfry.queue(name);
  const { schedules } = await queue.get();
  const counts = { tasks: 0, schedules: 0, masked: 0, partial: 0 };
  // The byte-order mark tells Excel that it is UTF-8.
  if (format === "csv") await write(`\ufeff${CSV_COLUMNS.join()}\n`);
  let lines = "";
  async function add(kind: "tasks" | "schedules", item: Content, line: string): Promise<void> {
    counts[kind]++;
    if (TARGETS.some((name) => item[name]?.headers)) counts.masked++;
    if (item.bodyBase64 ?? item.onFailure ?? item.onSuccess) counts.partial++;
    lines += line;
    if (lines.length < 65_536) return;
    await write(lines);
    lines = "";
  }

  for await (const task of membersFirst(belfry, tasksOf(queue, { state: state ?? "scheduled", tag, group }))) {
    if (task.id.startsWith(RESERVED_ID_PREFIX)) continue;
    await add(
      "tasks",
      task,
      format === "csv" ? csvLine(task) : `${toJson({ id: task.id, runAt: task.runAt, ...contentOf(task) })}\n`,
    );
  }
  if (format === "jsonl" && !state) {
    for await (const schedule of queue.schedules.list({ tag, group })) {
      if (await hasRunsLeft(schedule)) await add("schedules", schedule, `${toJson(continuation(schedule))}\n`);
    }
  }
  await write(lines);

  warn(`Exported tasks: ${counts.tasks}. Schedules: ${counts.schedules}.`);
  if (format === "csv" && schedules > 0) warn("CSV leaves out the schedules. JSON Lines has them.");
  if (format === "csv" && counts.partial > 0)
    warn(`CSV leaves out bytes and callbacks, which JSON Lines has. Tasks with those: ${counts.partial}.`);
  for await (const { group: name, target } of queue.groups.list()) {
    if (!target) continue;
    warn(
      `Groups' settings are left out, such as the URL of ${name}. Set those before an import, or their tasks go elsewhere.`,
    );
    break;
  }
  if (counts.masked > 0)
    warn(
      `With target headers, whose values Belfry never gives out: ${counts.masked}. ${format === "csv" ? "CSV leaves them out." : "They are masked, and import needs each again as --header 'Name: value'."}`,
    );
}
