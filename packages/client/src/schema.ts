import { RawJson } from "./json.ts";

type Issue = { message: string; path?: readonly (PropertyKey | { key: PropertyKey })[] | undefined };
type Verdict<Output> = { value: Output; issues?: undefined } | { issues: readonly Issue[] };

/** What Belfry needs of a Standard Schema, as zod, Valibot and ArkType make them. */
export interface Schema<Input = unknown, Output = Input> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Verdict<Output> | Promise<Verdict<Output>>;
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
  };
}

/** With a payload of that type, which it must have unless the type allows none. */
export type Typed<Fields, Payload> = unknown extends Payload
  ? Fields
  : Omit<Fields, "payload"> & (undefined extends Payload ? { payload?: Payload } : { payload: Payload });

/** The same for what is read back, which may have dropped its payload. No schema checks it. */
export type Stored<Fields, Payload> = unknown extends Payload
  ? Fields
  : Omit<Fields, "payload"> & { payload?: Payload };

/** A payload does not fit its queue's schema. */
export class PayloadError extends TypeError {
  override readonly name = "PayloadError";
  readonly issues: readonly Issue[];

  constructor(subject: string, issues: readonly Issue[]) {
    const keyOf = (part: PropertyKey | { key: PropertyKey }): string =>
      String(typeof part === "object" ? part.key : part);
    const texts = issues
      .slice(0, 3)
      .map(({ path = [], message }) => `${[subject, ...Array.from(path, keyOf)].join(".")}: ${message}`);
    super(texts.join("; "));
    this.issues = issues;
  }
}

export async function parse(schema: Schema, payload: unknown, subject = "payload"): Promise<unknown> {
  const verdict = await schema["~standard"].validate(payload);
  if (verdict.issues) throw new PayloadError(subject, verdict.issues);
  return verdict.value;
}

/** It checks each payload as its receiver will get it, after JSON. What is sent is the payload as it was given. */
export async function checkAll(schema: Schema | undefined, items: { payload?: unknown }[]): Promise<void> {
  if (!schema) return;
  for (const [index, { payload }] of items.entries()) {
    const json = payload instanceof RawJson ? payload.text : JSON.stringify(payload);
    await parse(schema, json && JSON.parse(json), items.length > 1 ? `[${index}].payload` : "payload");
  }
}
