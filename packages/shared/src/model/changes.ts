type Fields = Record<string, unknown>;

const isObject = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The paths of the fields that differ, such as `target.url`. A list, or an object that only one side has, is one field. */
export function changedPaths(before: object, after: object): string[] {
  const [old, next] = [before as Fields, after as Fields];
  return [...new Set([...Object.keys(next), ...Object.keys(old)])].sort().flatMap((name) => {
    const [was, is] = [old[name], next[name]];
    if (isObject(was) && isObject(is)) return changedPaths(was, is).map((path) => `${name}.${path}`);
    return JSON.stringify(was) === JSON.stringify(is) ? [] : name;
  });
}
