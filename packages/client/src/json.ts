/** A payload, result or progress that is sent exactly as written, such as one with numbers too long for JavaScript. */
export class RawJson {
  readonly text: string;

  /** Throws a SyntaxError for text that is not one JSON value. */
  constructor(text: string) {
    JSON.parse(text);
    this.text = text;
  }

  toJSON(): never {
    throw new TypeError("A RawJson must be the whole payload, result or progress.");
  }
}

const ANY_JSON = ["payload", "result", "progress"];

/** JSON would turn an invalid Date or NaN into null, which means absent: the task would run at once. */
export function refuseInvalid(fields: object): void {
  for (const [name, value] of Object.entries(fields)) {
    const isInvalid = (value instanceof Date || typeof value === "number") && !Number.isFinite(Number(value));
    if (isInvalid && !ANY_JSON.includes(name)) throw new TypeError(`${name} is ${value}.`);
  }
}

export function bodyOf(fields: object): string {
  refuseInvalid(fields);
  const given = fields as Record<string, unknown>;
  const raw = ANY_JSON.find((name) => given[name] instanceof RawJson);
  if (!raw) return JSON.stringify(fields);
  const rest = JSON.stringify({ ...fields, [raw]: undefined }).slice(0, -1);
  return `${rest}${rest.length > 1 ? "," : ""}"${raw}":${(given[raw] as RawJson).text}}`;
}
