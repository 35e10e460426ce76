const METHODS = ["get", "put", "post", "patch", "delete"];

/** What `now` takes away from a program that was written against the OpenAPI document `then`. */
export function breakingChanges(then, now): string[] {
  const found = [];
  const resolve = (document, schema) =>
    schema?.$ref ? document.components.schemas[schema.$ref.split("/").at(-1)] : schema;
  /** A schema's alternatives, one for each type. */
  const formsOf = (document, given) => {
    const schema = resolve(document, given);
    return schema.anyOf
      ? schema.anyOf.flatMap((one) => formsOf(document, one))
      : [schema.type].flat().map((type) => ({ ...schema, type }));
  };

  /** A request's schema may only widen. A reply's may only narrow, but for new fields and new words of an enum. */
  function compare(where, before, after, isRequest) {
    const [olds, news] = [formsOf(then, before), formsOf(now, after)];
    const [narrow, wide] = isRequest ? [olds, news] : [news, olds];
    for (const { type } of narrow)
      if (!wide.some((form) => form.type === type || form.type === undefined)) found.push(`${where}: the type ${type}`);
    for (const old of olds) {
      // Of several alternatives of one type, the one that has kept most of its fields.
      const kept = ({ properties = {} }) =>
        Object.keys(old.properties ?? {}).filter((name) => name in properties).length;
      const [next] = news.filter(({ type }) => type === old.type).sort((a, b) => kept(b) - kept(a));
      if (!next) continue;
      for (const word of old.enum ?? [])
        if (next.enum && !next.enum.includes(word)) found.push(`${where}: ${word} is gone`);
      if (isRequest && next.enum && !old.enum) found.push(`${where}: only some words are taken`);
      // Which of two patterns is the wider cannot be told, so any change counts.
      for (const name of ["pattern", "const", "format"])
        if ((isRequest ? next : old)[name] !== undefined && next[name] !== old[name])
          found.push(`${where}: its ${name}`);
      if (isRequest) {
        const tighter = (names, sign) =>
          names.filter((name) => sign * next[name] < sign * (old[name] ?? sign * Number.POSITIVE_INFINITY));
        for (const name of [
          ...tighter(["maximum", "maxItems", "maxLength"], 1),
          ...tighter(["minimum", "minItems", "minLength"], -1),
        ])
          found.push(`${where}: a tighter ${name}`);
      }
      const [more, fewer] = isRequest ? [next, old] : [old, next];
      for (const name of more.required ?? [])
        if (!fewer.required?.includes(name)) found.push(`${where}.${name}: whether it is required`);
      for (const [name, field] of Object.entries(old.properties ?? {})) {
        if (next.properties?.[name]) compare(`${where}.${name}`, field, next.properties[name], isRequest);
        else found.push(`${where}.${name} is gone`);
      }
      if (old.additionalProperties && next.additionalProperties)
        compare(`${where}.*`, old.additionalProperties, next.additionalProperties, isRequest);
      if (old.items && next.items) compare(`${where}[]`, old.items, next.items, isRequest);
    }
  }

  const schemaOf = ({ content }) => Object.values(content)[0].schema;
  for (const [path, methods] of Object.entries(then.paths)) {
    for (const method of METHODS.filter((name) => methods[name])) {
      const [old, next] = [methods[method], now.paths[path]?.[method]];
      const where = old.operationId;
      if (next?.operationId !== where) {
        found.push(`${where} is gone`);
        continue;
      }
      const parameters = ({ parameters: all }) => ({
        type: "object",
        properties: Object.fromEntries(all.map(({ name, schema }) => [name, schema])),
        required: all.filter(({ required }) => required).map(({ name }) => name),
      });
      compare(`${where} parameters`, parameters(old), parameters(next), true);
      if (next.requestBody?.required && !old.requestBody?.required) found.push(`${where} needs a body`);
      if (old.requestBody)
        compare(
          `${where} body`,
          schemaOf(old.requestBody),
          next.requestBody ? schemaOf(next.requestBody) : { type: "null" },
          true,
        );
      for (const [status, reply] of Object.entries(old.responses)) {
        if (next.responses[status])
          compare(`${where} ${status}`, schemaOf(reply), schemaOf(next.responses[status]), false);
        else found.push(`${where} ${status} is gone`);
      }
    }
  }
  return found;
}
