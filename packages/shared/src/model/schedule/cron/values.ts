import { RuleError } from "../wall-rule.ts";

export interface Field {
  name: string;
  min: number;
  max: number;
  /** Of 1, 2 and so on. */
  names?: string[];
  /** Where `*` begins, if not at `min`. */
  starFrom?: number;
}

/** How a dialect reads ranges and steps. */
export interface Ranges {
  /** `22-2` goes round. */
  wraps?: boolean;
  /** `5/15` is "from 5, every 15". */
  stepsFromValue?: boolean;
  /** `/15` needs no star, a step of 0 is none, a step after a name is passed over, and none exceeds the field. */
  hasQuartzSteps?: boolean;
}

export const SECOND: Field = { name: "second", min: 0, max: 59 };
export const MINUTE: Field = { name: "minute", min: 0, max: 59 };
export const HOUR: Field = { name: "hour", min: 0, max: 23 };
export const DAY: Field = { name: "day of the month", min: 1, max: 31 };
export const MONTH: Field = {
  name: "month",
  min: 1,
  max: 12,
  names: "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split(" "),
};
export const YEAR: Field = { name: "year", min: 1970, max: 2199 };

export const refuse = ({ name }: Field, text: string, why: string): RuleError =>
  new RuleError(`has ${JSON.stringify(text.slice(0, 40))} for the ${name}; ${why}`);

export function readValue(text: string, field: Field): number {
  const named = field.names?.indexOf(text) ?? -1;
  const value = named >= 0 ? named + 1 : /^\d{1,4}$/.test(text) ? Number(text) : Number.NaN;
  if (value >= field.min && value <= field.max) return value;
  throw refuse(
    field,
    text,
    `use ${field.min} to ${field.max}${field.names ? `, or a name like ${field.names[1]}` : ""}`,
  );
}

/** What one item of a list names: `*`, a value or a range, with a step or without. */
export function valuesOf(item: string, field: Field, ranges: Ranges): number[] {
  const [, start, end, stepText] = /^(\*|\w*)(?:-(\w+))?(?:\/(\d{1,4}))?$/.exec(item) ?? [];
  const isStar = start === "*" || (start === "" && stepText !== undefined && ranges.hasQuartzSteps);
  if (isStar ? end : !start) throw refuse(field, item, "use values, ranges, lists and steps, like 1,5-9,*/15");
  const isStepless = ranges.hasQuartzSteps && !isStar && /^[A-Z]/.test(start as string);
  const step = stepText === undefined || isStepless ? undefined : Number(stepText);
  const from = isStar ? (field.starFrom ?? field.min) : readValue(start as string, field);
  if (step === 0 && ranges.hasQuartzSteps && !isStar) return [from];
  if (step === 0) throw refuse(field, item, "a step is 1 or more");
  if (step && !end && ranges.hasQuartzSteps && step > field.max)
    throw refuse(field, item, `a step is ${field.max} at most`);
  if (step && !end && !isStar && !ranges.stepsFromValue)
    throw refuse(field, item, `a step needs a range, like ${from}-${field.max}/${step}`);

  const to = end ? readValue(end, field) : isStar || step ? field.max : from;
  if (to < from && (!ranges.wraps || field === YEAR)) throw refuse(field, item, "a range must go upwards");
  const size = field.max - field.min + 1;
  const count = Math.floor(((to - from + size) % size) / (step ?? 1)) + 1;
  return Array.from({ length: count }, (_, n) => field.min + ((from - field.min + n * (step ?? 1)) % size));
}

/** The shortest way to write these values, so that a description reads well. */
export function fieldText(given: number[], { min, max }: Field, mayStep = true): string {
  const values = [...new Set(given)].sort((a, b) => a - b);
  const [first = 0, last = 0, step] = [values[0], values.at(-1), (values[1] ?? 0) - (values[0] ?? 0)];
  if (values.length === max - min + 1) return "*";
  if (mayStep && step > 1 && values.length > 3 && values.every((value, n) => value === first + n * step))
    return first === min && last + step > max ? `*/${step}` : `${first}-${last}/${step}`;
  const starts = values.filter((value) => !values.includes(value - 1));
  const ends = values.filter((value) => !values.includes(value + 1));
  return starts
    .map((from, n) => (from === ends[n] ? from : `${from}${from + 1 === ends[n] ? "," : "-"}${ends[n]}`))
    .join();
}
