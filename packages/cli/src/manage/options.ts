import { readFileSync } from "node:fs";
import { type Content, type Hours, RawJson } from "@belfry/client";
import { WEEKDAYS } from "@belfry/shared/model";
import { messageOf, SetupError } from "@belfry/shared/platform";
import { type Command, InvalidArgumentError, Option } from "commander";
import { wholeNumber } from "./action.ts";

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const inQueue = (command: Command): Command => command.requiredOption("-q, --queue <name>", "the queue");
/** For a command that names one task or schedule. */
export const inGroup = (command: Command): Command =>
  inQueue(command).option("-g, --group <group>", "its group, if it has one");
export const limitOption = (): Option =>
  new Option("--limit <count>", "print at most this many").argParser(wholeNumber(1, 100_000));

/** "10/s" or "10/30s". */
export function countPer(text: string): [count: number, duration: string] {
  const [, count, per] = /^(\d+) *\/ *(.+)$/.exec(text) ?? [];
  if (!count || !per) throw new InvalidArgumentError("Write it as a count and a duration, like 10/1s.");
  return [Number(count), /^\d/.test(per) ? per : `1${per}`];
}

export function rateOf(text: string): { limit: number; per: string } {
  const [limit, per] = countPer(text);
  return { limit, per };
}

/** For a PATCH. Each name may be written as its option is. */
export const resetsOf = (names: string[] = []): Record<string, null> =>
  Object.fromEntries(names.map((name) => [name.replace(/-(\w)/g, (_, letter) => letter.toUpperCase()), null]));

export function fileBytes(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new InvalidArgumentError(`It cannot be read: ${(error as NodeJS.ErrnoException).code}.`);
  }
}

export function header(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^\s*([^:\s]+)\s*:\s*(.*)$/s.exec(text) ?? [];
  if (!name || value === undefined) throw new InvalidArgumentError("Write it like 'Authorization: Bearer …'.");
  if (Object.hasOwn(earlier, name))
    throw new InvalidArgumentError(`${name} is given twice. Join its values with a comma.`);
  return { ...earlier, [name]: value };
}

export const priorityOption = (description: string): Option =>
  new Option("--priority <1-5>", description).argParser(wholeNumber(1, 5));

const dayAt = (name: string): number => WEEKDAYS.findIndex((day) => name.toLowerCase().startsWith(day));

/** "mon,wed" or "fri-mon". */
function daysOf(text: string): Hours["days"] {
  return text.split(",").flatMap((part) => {
    const [first = -1, last = first] = part.split("-").map(dayAt);
    if (first < 0 || last < 0) throw new InvalidArgumentError(`Write days like mon-fri or sat,sun, and not "${part}".`);
    return [...WEEKDAYS, ...WEEKDAYS].slice(first, last < first ? last + 8 : last + 1);
  });
}

/** Such as "mon-fri 09:00-20:00 Europe/Berlin". Each part may be left out. */
export function hoursOf(text: string): Hours {
  const hours: Hours = {};
  for (const word of text
    .replace(/\s*([–,]|(?<=\s)-(?=\s))\s*/g, (_, mark) => (mark === "," ? mark : "-"))
    .match(/\S+/g) ?? []) {
    const [, from, to] = /^(\d[^-]*)-(\d.*)$/.exec(word) ?? [];
    const part = from ? { from, to } : dayAt(word) >= 0 ? { days: daysOf(word) } : { timezone: word };
    if (Object.keys(part).some((name) => name in hours))
      throw new InvalidArgumentError("Write it like 'mon-fri 09:00-20:00 Europe/Berlin'.");
    Object.assign(hours, part);
  }
  return hours;
}

export const hoursOption = (): Option =>
  new Option(
    "--hours <hours>",
    "when attempts may start, such as 'mon-fri 09:00-20:00 Europe/Berlin', or a part of that",
  ).argParser(hoursOf);

export interface DeliveryOptions {
  hours?: Hours;
  url?: string;
  header?: Record<string, string>;
  timeout?: string;
  expiresAfter?: string;
  maxAttempts?: number;
}

export interface ContentOptions extends DeliveryOptions {
  priority?: number;
  payload?: string;
  bodyFile?: Buffer;
  contentType?: string;
  path?: string;
  onFailure?: string;
  onSuccess?: string;
  tag?: string[];
}

export const withTarget = (command: Command): Command =>
  command
    .option("--url <url>", "the URL to call")
    .option("--header <name: value>", "a header to send to that URL; may be repeated", header);

export function withDelivery(command: Command): Command {
  return withTarget(command)
    .option("--timeout <duration>", "for each attempt")
    .option("--expires-after <duration>", "start no attempt later than this after its time")
    .option("--max-attempts <count>", "give up after this many", wholeNumber(1, 10_000))
    .addOption(hoursOption());
}

export function withContent(command: Command): Command {
  return withDelivery(command)
    .option("--payload <json>", "the JSON to deliver")
    .option("--body-file <file>", "deliver this file's bytes instead", fileBytes)
    .option("--content-type <type>", "of those bytes")
    .option("--path <path>", "append this to the URL of its group or queue")
    .option("--on-failure <url>", "report there if it ends as dead or expired")
    .option("--on-success <url>", "report there if it succeeds")
    .option("--tag <tag>", "may be repeated", repeated)
    .addOption(priorityOption("1 starts first; 3 by default"));
}

export function contentOf({
  url,
  header: headers,
  timeout,
  expiresAfter,
  maxAttempts,
  hours,
  priority,
  payload,
  tag,
  ...more
}: ContentOptions): Content {
  const targetAt = (address?: string): Content["target"] => (address === undefined ? undefined : { url: address });
  if (headers && url === undefined) throw new SetupError("--header needs --url, because a target is replaced whole.");
  return {
    target: url === undefined ? undefined : { url, headers },
    timeout,
    expiresAfter,
    retry: maxAttempts ? { maxAttempts } : undefined,
    hours,
    priority,
    tags: tag,
    path: more.path,
    onFailure: targetAt(more.onFailure),
    onSuccess: targetAt(more.onSuccess),
    bodyBase64: more.bodyFile?.toString("base64"),
    contentType: more.contentType,
    payload: jsonOf("--payload", payload),
  };
}

export function jsonOf(option: string, text: string | undefined): RawJson | undefined {
  try {
    return text === undefined ? undefined : new RawJson(text);
  } catch (error) {
    throw new SetupError(`${option} is not JSON: ${messageOf(error)}. Quote it like '{"orderId": 42}'.`);
  }
}
