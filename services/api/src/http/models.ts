import { isDeepStrictEqual } from "node:util";
import { z } from "zod";

export type JsonSchema = z.core.JSONSchema.BaseSchema;

/** Replies may gain fields in a later release, so their schemas must not forbid that. */
function opened(schema: JsonSchema): JsonSchema {
  const { additionalProperties, ...rest } = schema;
  return additionalProperties === false ? rest : schema;
}

/**
 * In a request `null` resets a setting, so a generated client must leave out what its caller did not set.
 * oapi-codegen sends `null` unless it is told this.
 */
function omittedWhenUnset(schema: JsonSchema): JsonSchema {
  const isNullable = schema.anyOf?.some(({ type }) => type === "null");
  return isNullable ? { ...schema, "x-omitempty": true } : schema;
}

/** The named models of the OpenAPI document. A schema with a `title` becomes one, wherever it turns up. */
export class Models {
  readonly byName: Record<string, JsonSchema> = {};

  request(schema: z.ZodType, title?: string): JsonSchema {
    return this.#convert(schema, title, omittedWhenUnset);
  }

  reply(schema: z.ZodType, title?: string): JsonSchema {
    return this.#convert(schema, title, opened);
  }

  resolve(schema: JsonSchema): JsonSchema {
    return schema.$ref ? (this.byName[schema.$ref.split("/").at(-1) as string] as JsonSchema) : schema;
  }

  #convert(schema: z.ZodType, title: string | undefined, adapt: (part: JsonSchema) => JsonSchema): JsonSchema {
    const { $schema: _, ...whole } = z.toJSONSchema(schema, {
      io: "input",
      unrepresentable: "any",
      // zod drops the examples of a schema that transforms, taking them for outputs. Ours are inputs.
      override({ zodSchema, jsonSchema }) {
        const examples = z.globalRegistry.get(zodSchema)?.examples;
        if (Array.isArray(examples)) jsonSchema.examples = examples;
      },
    });
    // A reviver sees the innermost parts first.
    return JSON.parse(JSON.stringify({ title, ...whole }), (_, part) => {
      const isSchema = typeof part?.type === "string" || Array.isArray(part?.anyOf);
      return isSchema ? this.#refer(adapt(part)) : part;
    });
  }

  /** A description belongs to the place where a model is used. */
  #refer(schema: JsonSchema): JsonSchema {
    const { description, ...model } = schema;
    if (!model.title) return schema;
    this.byName[model.title] ??= model;
    if (!isDeepStrictEqual(this.byName[model.title], model)) throw new Error(`Two models are named ${model.title}.`);
    return { $ref: `#/components/schemas/${model.title}`, description };
  }
}
