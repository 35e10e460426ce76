// Marks the product's code, so that a run can tell which of its paths it took. Lines keep their numbers.
import luaparse from "luaparse";

function* nodesIn(node) {
  if (node?.type) yield node;
  for (const child of Object.values(node ?? {})) if (child instanceof Object) yield* nodesIn(child);
}

/** Wraps the condition of each `if` in watch.lua's `branch`. It adds them to `conditions`, whose positions number them from 1. */
export function markLua(file: string, text: string, conditions: string[]): string {
  const clauses = [...nodesIn(luaparse.parse(text, { ranges: true }))].filter(({ type }) =>
    /^(If|Elseif)Clause$/.test(type),
  );
  const ranges = clauses.map(({ range }) => {
    // A condition's own range leaves out the brackets at its ends.
    const [, keyword, condition] = /^((?:else)?if\s+)([\s\S]*?)\s+then\b/.exec(text.slice(range[0]));
    return { from: range[0] + keyword.length, condition };
  });
  let marked = text;
  for (const { from, condition } of ranges.sort((a, b) => b.from - a.from)) {
    const name = `${file}: ${condition.replace(/\s+/g, " ")}`;
    const number = conditions.push(conditions.includes(name) ? `${name} (further up)` : name);
    marked = `${marked.slice(0, from)}branch(${number}, ${condition})${marked.slice(from + condition.length)}`;
  }
  return marked;
}

/** Marks each `catch`, of a block or of a promise. It adds them to `paths`, named by their file and their place in it. */
export function markCatches(file: string, text: string, paths: string[]): string {
  let count = 0;
  return text.replace(/\bcatch (\(\w+\) )?\{|\.catch\(/g, (found) => {
    const path = `catch: ${file} #${++count}`;
    paths.push(path);
    const reach = `reachPath(${JSON.stringify(path)});`;
    return found.endsWith("{") ? `${found} ${reach}` : `.catch((error) => { ${reach} throw error; })${found}`;
  });
}
