import { MAX_ROW_CHARACTERS } from "../row.ts";

export type Item = { line: number; text: string } | { line: number; error: string };

/** Cuts a stream of text into items, without parsing them. `undefined` ends it. */
export type Cutter = (text: string | undefined) => Item[];

const TOO_LONG = "it is far longer than a task can be";

/** One item on each line, so that a broken one spoils no other. */
function byLines(): Cutter {
  let [held, line, isSkipping] = ["", 0, false];
  return (text) => {
    const lines = (held + (text ?? "\n")).split("\n");
    held = lines.pop() as string;
    const items = lines.flatMap((one): Item[] => {
      line++;
      const wasSkipping = isSkipping;
      isSkipping = false;
      return wasSkipping
        ? [{ line, error: TOO_LONG }]
        : /\S/.test(one)
          ? [{ line, text: one.trim().replace(/,$/, "") }]
          : [];
    });
    if (held.length > MAX_ROW_CHARACTERS) [held, isSkipping] = ["", true];
    return items;
  };
}

/** The items of a list that begins at `from`, or with no `from`, objects one after another. */
function byBrackets(from?: number): Cutter {
  let [held, at, line, depth, inString, isOver] = ["", 0, 1, 0, false, false];
  let skip = from ?? 0;
  let start: { at: number; line: number; hasOpenQuote?: boolean } | undefined;
  let isClosed = false;

  return (text) => {
    const items: Item[] = [];
    const giveUp = (error: string): Item[] => {
      isOver = true;
      const cause = start?.hasOpenQuote ? "it has a quote that is not closed" : error;
      return [...items, { line: start?.line ?? line, error: `${cause}, so the file cannot be read from here on` }];
    };
    if (isOver) return items;
    if (text === undefined)
      return start || (from !== undefined && !isClosed) ? giveUp("it ends before its last bracket") : items;
    for (held += text; at < held.length; at++) {
      const character = held[at] as string;
      if (character === "\n") line++;
      if (skip > 0) skip--;
      else if (inString) {
        if (character === "\\") skip = 1;
        else if (character === '"') inString = false;
        else if (character === "\n" && start) start.hasOpenQuote = true;
      } else if (start) {
        if (character === '"') inString = true;
        else if (character === "{" || character === "[") depth++;
        else if ((character === "}" || character === "]") && --depth === 0) {
          items.push({ line: start.line, text: held.slice(start.at, at + 1) });
          start = undefined;
        }
      } else if (isClosed) {
        if (character === "[" || character === "{") return giveUp("there is more after the end of the list");
      } else if (character === "{") [start, depth] = [{ at, line }, 1];
      else if (character === "]" && from !== undefined) isClosed = true;
      else if (!/[\s,]/.test(character))
        return giveUp(`${JSON.stringify(character)} stands where an object should begin`);
    }
    held = held.slice(start?.at ?? at);
    at = held.length;
    if (start) start.at = 0;
    return held.length > MAX_ROW_CHARACTERS ? giveUp(TOO_LONG) : items;
  };
}

/** Undefined for a file that is not JSON. */
export function cutterFor(head: string): Cutter | undefined {
  const list = /^\s*(\{\s*"(tasks|items|schedules)"\s*:\s*)?\[(?=\s*[{\]])/.exec(head);
  if (list) return byBrackets(list[0].length);
  const [first = "", second = ""] = head.trimStart().split("\n", 2);
  if (!first.startsWith("{")) return undefined;
  return first.trimEnd().endsWith("}") || second.startsWith("{") ? byLines() : byBrackets();
}
