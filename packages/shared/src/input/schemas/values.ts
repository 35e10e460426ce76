import { type Duration, formatDuration, isDuration, limits, RESERVED_ID_PREFIX } from "@belfry/shared/model";
import { z } from "zod";
import { numberText } from "../json.ts";
import { quote, Refusal } from "../refusal.ts";
import { readDuration } from "../time/duration.ts";
import { readZone } from "../time/zone.ts";
import { field } from "./check.ts";

/** A list whose length is checked before its items are, so that a huge one is refused at once. */
export function list<Item>(item: z.ZodType<Item>, min: number, max: number): z.ZodType<Item[], unknown> {
  const message = `must have ${min === 0 ? "at most" : `from ${min} to`} ${max} items`;
  const sized = z.array(item).min(min, message).max(max, message);
  return z.preprocess((value, context) => {
    if (!Array.isArray(value) || value.length <= max) return value;
    context.addIssue({ code: "custom", message });
    return z.NEVER;
  }, sized);
}

/** Of a name that may be written as a number. Go has no unions, so its generator is told which type to take. */
export const NAME_TYPE = { type: ["string", "integer"], "x-go-type": "string" };

export function readName(value: unknown, maxBytes: number): string | Refusal {
  const digits = numberText(value);
  if (digits !== undefined && !/^-?\d+(\.0+)?$/.test(digits)) return new Refusal("must be a string or a whole number");
  const text = digits?.replace(/\.0+$/, "") ?? value;
  if (typeof text !== "string") return new Refusal("must be a string or a whole number");
  if (text === "" || Buffer.byteLength(text) > maxBytes) return new Refusal(`must have from 1 to ${maxBytes} bytes`);
  if (/[\p{Cc}\p{Cs}]/u.test(text))
    return new Refusal(`${quote(text)} has a control character or half of a surrogate pair`);
  return text;
}

export function readNewId(value: unknown): string | Refusal {
  const id = readName(value, limits.idBytes);
  if (id === "." || id === "..") return new Refusal('cannot be "." or "..", which no URL can name');
  return typeof id === "string" && id.startsWith(RESERVED_ID_PREFIX)
    ? new Refusal(`cannot begin with "${RESERVED_ID_PREFIX}", which is reserved`)
    : id;
}

export const tag = field((value) => readName(value, limits.tagBytes), { type: "string", examples: ["customer:7"] });

/** A query string's numbers are text, so both are read. */
export function number(
  min: number,
  max: number,
  description: string,
  kind: "integer" | "number" = "integer",
): z.ZodType<number, unknown> {
  return field(
    (value) => {
      const text = numberText(value) ?? value;
      const amount = typeof text === "string" && /^[\d.e+-]+$/i.test(text) ? Number(text) : Number.NaN;
      const fits = amount >= min && amount <= max && (kind === "number" || Number.isInteger(amount));
      return fits ? amount : new Refusal(`must be a ${kind === "integer" ? "whole " : ""}number from ${min} to ${max}`);
    },
    { type: kind, minimum: min, maximum: max, description },
  );
}

export function flag(description: string): z.ZodType<boolean, unknown> {
  const read = (value: unknown): boolean | Refusal => {
    if (typeof value === "boolean") return value;
    return typeof value === "string" && /^(true|false|1|0)$/i.test(value)
      ? /^(true|1)$/i.test(value)
      : new Refusal("must be true or false");
  };
  return field(read, { type: "boolean", description });
}

export function milliseconds(description: string, example: string): z.ZodType<number, unknown> {
  return field(readDuration, { type: "string", description, examples: [example] });
}

/** A duration that is stored. One in the plain form keeps its spelling, and any other gets that form. */
export function duration(
  description: string,
  example: string,
  minMs = 0,
  maxMs: number = limits.aheadMs,
): z.ZodType<Duration, unknown> {
  return field(
    (value) => {
      const ms = readDuration(value);
      if (ms instanceof Refusal) return ms;
      if (ms < minMs) return new Refusal(`must be at least ${formatDuration(minMs)}`);
      if (ms > maxMs) return new Refusal(`must be at most ${formatDuration(maxMs)}`);
      return typeof value === "string" && isDuration(value) ? value : formatDuration(ms);
    },
    { type: "string", description, examples: [example] },
  );
}

export const timezone = field(readZone, {
  type: "string",
  description: "An IANA zone, which places a time that has no offset.",
  examples: ["Europe/Berlin"],
});

/** Left unread until its object's `timezone` is known. */
export function time(description: string): z.ZodType<unknown> {
  return z.unknown().meta({
    // Any text that names a time is read. The second form lets a generated client take its language's own type.
    anyOf: [{ type: "string" }, { type: "string", format: "date-time" }, { type: "number" }],
    "x-go-type": "time.Time",
    description,
    examples: ["2031-03-04T14:30:00Z"],
  });
}

type Present<Given> = { [Name in keyof Given]?: NonNullable<Given[Name]> };

/** `null` means absent. */
export function withoutNulls<Given extends object>(given: Given): Present<Given> {
  return Object.fromEntries(
    Object.entries(given).filter(([, value]) => value !== null && value !== undefined),
  ) as Present<Given>;
}
