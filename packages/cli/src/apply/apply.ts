import { readFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { MASK } from "@belfry/shared/model";
import { SetupError } from "@belfry/shared/platform";
import type { Session } from "../manage/action.ts";
import { printable, textOf, warnOf, write } from "../manage/output.ts";
import { decode } from "../transfer/files/decode.ts";
import { SettingsFile } from "./file.ts";
import { plan, type Step } from "./plan.ts";
import { readWanted } from "./wanted.ts";

export interface ApplyOptions {
  file: string;
  dryRun?: boolean;
  prune?: boolean;
  encoding?: string;
}

const SIGNS = { create: "+", update: "~", delete: "-" };
const SECRET = /\.(headers\..*|oauth2\.(clientSecret|params.*)|tls\..*)$/;
/** An earlier file may have filled these from the environment. */
const HIDES_OLD_VALUE = /^(target|onFailure|onSuccess|path|payload|body|bodyBase64|tags)\b/;

const valueAt = (root: unknown, path: string[]): unknown =>
  path.reduce((value, name) => (value as Record<string, unknown> | undefined)?.[name], root);

/** A line for each value, as the file writes it. No secret shows, and nothing that came from the environment. */
function linesOf(path: string, before: unknown, written: unknown): string[] {
  const holdsSecrets = /^(target|onFailure|onSuccess)(\.(headers|oauth2|tls))?$/.test(path);
  if (holdsSecrets && written && typeof written === "object")
    return Object.entries(written).flatMap(([name, value]) => linesOf(`${path}.${name}`, undefined, value));
  if (written === undefined || written === null) return [`${path}: taken out`];
  const shown = textOf(written);
  if (SECRET.test(path)) return [`${path}: ${MASK}`];
  const showsOld = before !== undefined && !shown.includes("${") && !HIDES_OLD_VALUE.test(path);
  return [`${path}: ${showsOld ? `${textOf(before)} -> ` : ""}${shown}`];
}

function describe(
  file: SettingsFile,
  { action, queue, schedule, group, changed, path = [], before, explanation }: Step,
): string {
  const ofSchedule = `schedule ${schedule} of ${queue}${group ? `, in the group ${group}` : ""}`;
  const name = schedule !== undefined ? ofSchedule : group ? `group ${group} of ${queue}` : `queue ${queue}`;
  const fields = changed.flatMap((field) => {
    // A header's name may have dots.
    const names = /^(\w+)\.(headers)\.(.*)$/.exec(field)?.slice(1) ?? field.split(".");
    const written = valueAt(file.asWritten, [...path, ...names]);
    return before || written !== undefined ? linesOf(field, valueAt(before, names), written) : [];
  });
  const lines = [
    `${SIGNS[action]} ${name}${explanation ? `: ${explanation.description}` : ""}`,
    ...fields.map((line) => `    ${line}`),
  ];
  return lines.map((line) => `${printable(line, 200)}\n`).join("");
}

async function read(name: string, encoding: string | undefined): Promise<string> {
  const bytes = await (name === "-" ? buffer(process.stdin) : readFile(name)).catch((error) => {
    throw new SetupError(`${name} cannot be read: ${error.code === "ENOENT" ? "there is no such file" : error.code}.`);
  });
  return text(decode(Readable.from([bytes]), encoding));
}

/** Makes queues, groups and schedules match a file. Nothing changes until the api has passed all of it. */
export async function apply(
  { belfry, out }: Session,
  { file: name, dryRun, prune, encoding }: ApplyOptions,
): Promise<void> {
  const file = new SettingsFile(name === "-" ? "The input" : name, await read(name, encoding), process.env);
  const steps = await plan(belfry, file, readWanted(file), prune ?? false);
  for (const step of steps) {
    if (!dryRun) await step.run();
    if (!out.asJson) await write(describe(file, step));
    warnOf(step.explanation ?? {}, ` for ${step.schedule}`);
  }
  const changes = steps.map(({ action, queue, schedule, group, changed }) => ({
    action,
    queue,
    schedule,
    group,
    changed,
  }));
  const count = `${steps.length} ${steps.length === 1 ? "change" : "changes"}`;
  await out.one({ changes }, steps.length === 0 ? "No changes." : `${count} ${dryRun ? "would be made" : "made"}.`);
}
