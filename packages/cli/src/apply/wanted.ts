import { type GroupSettings, type NewSchedule, type QueueSettings, RawJson } from "@belfry/client";
import {
  check,
  fields,
  flag,
  groupBody,
  newSchedule,
  Problem,
  Refusal,
  readApiJson,
  readNewId,
  settingsBody,
} from "@belfry/shared/input";
import { QUEUE_NAME } from "@belfry/shared/model";
import { z } from "zod";
import { toJson } from "../manage/output.ts";
import type { SettingsFile } from "./file.ts";

/** A queue, a group or a schedule, as the file has it. */
interface Part<Settings> {
  path: string[];
  settings: Settings;
  /** Absent where the file leaves that to operators. */
  paused?: boolean;
}

export type WantedSchedule = Part<NewSchedule> & { id: string; group?: string };
export type WantedGroup = Part<GroupSettings> & { name: string };
export type WantedQueue = Part<QueueSettings> & { name: string; groups: WantedGroup[]; schedules: WantedSchedule[] };

const anyFields = z.record(z.string(), z.unknown());
const byName = z.record(z.string(), anyFields.nullable());
const whole = fields({ queues: byName });
const withPause = z.looseObject({ paused: flag("").nullish() });
const ownFields = withPause.extend({ groups: byName.nullish(), schedules: byName.nullish() });

/** The first field that a problem names, as a mistake at its line. */
export function mistakeIn(
  file: SettingsFile,
  path: string[],
  problem: { errors?: Problem["errors"]; message: string },
): Error {
  const [first] = problem.errors ?? [];
  if (!first) return file.mistake(path, `${path.join(".")}: ${problem.message}`);
  const full = [...path, ...first.path.split(".").filter(Boolean)];
  return file.mistake(full, full.length > 0 ? `${full.join(".")}: ${first.message}` : first.message);
}

/** Checks the file with the api's own schemas. */
export function readWanted(file: SettingsFile): WantedQueue[] {
  function checkAt<Value>(path: string[], schema: z.ZodType<Value>, value: unknown): Value {
    const result = check(schema, value);
    if (result instanceof Problem) throw mistakeIn(file, path, { errors: result.errors, message: result.detail });
    return result;
  }

  function readSchedule(path: string[], id: string, given: object, queue: QueueSettings): WantedSchedule {
    const json = toJson(given);
    const { group, paused, target, payload } = checkAt(path, newSchedule, readApiJson(json));
    const refusal = readNewId(id);
    if (refusal instanceof Refusal) throw file.mistake(path, `A schedule's id ${refusal.message}`);
    if (queue.pull && target) throw file.mistake([...path, "target"], "A schedule of a pull queue has no target");
    if (!queue.pull && !target && !queue.target && !group)
      throw file.mistake(path, `${id} needs a target, since its queue has none`);
    // As the client takes them, with every digit of the payload.
    const settings = { ...JSON.parse(json), payload: payload && new RawJson(payload.text), group: group ?? undefined };
    return { path, id, group: group ?? undefined, settings, paused: paused ?? undefined };
  }

  function readGroup(path: string[], name: string, given: object): WantedGroup {
    const refusal = readNewId(name);
    if (refusal instanceof Refusal) throw file.mistake(path, `A group's name ${refusal.message}`);
    const { paused, ...rest } = checkAt(path, withPause, given);
    const settings = JSON.parse(JSON.stringify(checkAt(path, groupBody, readApiJson(toJson(rest)))));
    return { path, name, settings, paused: paused ?? undefined };
  }

  if (file.content === null) throw file.mistake([], 'The file is empty. It needs "queues"');
  // As in Compose, a key that begins with x- only holds anchors.
  const content = Object.entries(checkAt([], anyFields, file.content)).filter(([name]) => !name.startsWith("x-"));
  return Object.entries(checkAt([], whole, Object.fromEntries(content)).queues).map(([name, given]) => {
    const path = ["queues", name];
    if (!QUEUE_NAME.test(name))
      throw file.mistake(path, "A queue's name is 1 to 100 of A-Z a-z 0-9 . _ -, starting with a letter or digit");
    const { paused, groups, schedules, ...rest } = checkAt(path, ownFields, given ?? {});
    const checked = checkAt(path, settingsBody, readApiJson(toJson(rest))) as QueueSettings;
    return {
      path,
      name,
      settings: JSON.parse(JSON.stringify(checked)),
      paused: paused ?? undefined,
      groups: Object.entries(groups ?? {}).map(([group, one]) =>
        readGroup([...path, "groups", group], group, one ?? {}),
      ),
      schedules: Object.entries(schedules ?? {}).map(([id, one]) =>
        readSchedule([...path, "schedules", id], id, one ?? {}, checked),
      ),
    };
  });
}
