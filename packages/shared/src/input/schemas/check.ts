import { nearestName } from "@belfry/shared/model";
import { z } from "zod";
import { type FieldError, fieldsProblem, Problem } from "../problem.ts";
import { Refusal } from "../refusal.ts";

/** A field that one of our own readers decides. `documented` is its JSON Schema. */
export function field<Value>(
  read: (value: unknown) => Value | Refusal,
  documented: z.GlobalMeta,
): z.ZodType<Value, unknown> {
  return z
    .unknown()
    .meta(documented)
    .transform((value, context) => {
      const result = value === undefined ? new Refusal("is required") : read(value);
      if (!(result instanceof Refusal)) return result;
      context.addIssue({ code: "custom", message: result.message, params: { tooLarge: result.tooLarge } });
      return z.NEVER;
    });
}

export const ignored = z
  .unknown()
  .meta({ readOnly: true, description: "Ignored, so that a reply can be sent back." })
  .optional();

/** What other schedulers, and habit, call our fields. */
const SYNONYMS: Record<string, string> = {
  url: "target",
  uri: "url",
  method: "target",
  headers: "target",
  topic: "target",
  data: "payload",
  at: "runAt",
  when: "runAt",
  time: "runAt",
  scheduletime: "runAt",
  scheduledat: "runAt",
  executeat: "runAt",
  jobid: "id",
  taskid: "id",
  tz: "timezone",
  attempts: "maxAttempts",
  retries: "retry",
  maxattempts: "retry",
  status: "state",
  ttl: "expiresAfter",
};

/** An object that refuses a field it does not know, and names the nearest that it does, unless `explain` knows better. */
export function fields<Shape extends z.ZodRawShape>(
  shape: Shape,
  explain?: (name: string) => string | undefined,
): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  const plain = (name: string): string =>
    name
      .slice(0, 40)
      .toLowerCase()
      .replace(/[^a-z0-9]/g, "");
  const isReadOnly = (name: string): boolean => shape[name] === ignored;
  const hint = (name: string): string => {
    const explained = explain?.(name);
    if (explained) return explained;
    const synonym = known.find((candidate) => candidate === SYNONYMS[plain(name)]);
    const nearest = nearestName(plain(name), known.map(plain));
    const meant = synonym ?? known.find((candidate) => plain(candidate) === nearest);
    if (meant) return `is not known; did you mean "${meant}"?`;
    return `is not known; the fields are ${known.filter((field) => !isReadOnly(field)).join(", ")}`;
  };
  // One line for each unknown name, which `check` takes apart again.
  return z.strictObject(shape, {
    error(issue) {
      if (issue.code === "unrecognized_keys") return issue.keys.slice(0, MAX_ERRORS).map(hint).join("\n");
      return issue.input === undefined
        ? undefined
        : `must be a JSON object${known[0] ? `, like {"${known[0]}": …}` : ""}`;
    },
  });
}

const MAX_ERRORS = 20;

function plainWords(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_value") return `must be one of ${issue.values.join(", ")}`;
  if (issue.code !== "invalid_type") return undefined;
  if (issue.input === undefined) return "is required";
  const kinds: Record<string, string> = {
    object: "a JSON object",
    record: "a JSON object",
    array: "a list",
    boolean: "true or false",
  };
  return `must be ${kinds[issue.expected] ?? `a ${issue.expected}`}`;
}

export function check<Value>(schema: z.ZodType<Value>, input: unknown): Value | Problem {
  const result = schema.safeParse(input, { error: plainWords });
  if (result.success) return result.data;
  const { issues } = result.error;
  // Unknown names first: a misspelt field is often also the reason that another is missing.
  const unknownFirst = issues.toSorted(
    (a, b) => Number(b.code === "unrecognized_keys") - Number(a.code === "unrecognized_keys"),
  );
  const errors = unknownFirst.slice(0, MAX_ERRORS).flatMap((issue): FieldError[] => {
    const pathTo = (...more: string[]): string =>
      [...issue.path, ...more].map((part) => String(part).slice(0, 60).toWellFormed()).join(".");
    if (issue.code !== "unrecognized_keys")
      return [
        {
          path: pathTo(),
          message: issue.path.length > 0 || issue.code === "custom" ? issue.message : `The input ${issue.message}`,
        },
      ];
    return issue.message.split("\n").map((message, index) => ({ path: pathTo(issue.keys[index] ?? ""), message }));
  });
  const tooLarge = issues.some((issue) => issue.code === "custom" && issue.params?.tooLarge);
  return fieldsProblem(errors.slice(0, MAX_ERRORS), tooLarge ? "too_large" : "invalid_request");
}

export function checked<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const value = check(schema, input);
  if (value instanceof Problem) throw value;
  return value;
}
