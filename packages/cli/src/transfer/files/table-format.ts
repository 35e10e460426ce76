/** `csv` has quotes. The two others have none, and escape with a backslash: `COPY` and `mysql --batch`. */
export const TABLE_FORMATS = ["csv", "postgres", "mysql"] as const;
export type TableFormat = (typeof TABLE_FORMATS)[number];

export interface Table {
  hasQuotes: boolean;
  /** A record's cells as they were in the table. A missing value is empty. It throws where that cannot be known. */
  values(cells: string[]): string[];
}

const ESCAPES: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", 0: "\0" };
const NULLS = { postgres: ["\\N"], mysql: ["\\N", "NULL"] };

const IN_DOUBT =
  "its backslashes could be escapes, or part of the text; give --format postgres or mysql for a database's text output, or --format csv";

function unescaped(cells: string[], delimiter: string, nulls: string[]): string[] {
  const joined: string[] = [];
  let isOpen = false;
  for (const cell of cells) {
    joined.push(isOpen ? joined.pop() + delimiter + cell : cell);
    isOpen = cell.replace(/\\./gs, "").endsWith("\\");
  }
  if (isOpen) throw new Error("it ends with a backslash that escapes nothing");
  return joined.map((cell) =>
    nulls.includes(cell) ? "" : cell.replace(/\\(.)/gs, (_, next) => ESCAPES[next] ?? next),
  );
}

/** Whether a database could have written its backslashes. In JSON it doubles those of strings, and escapes the indentation. */
function mayBeEscaped(cell: string, alsoPlainText: boolean): boolean {
  if (!cell.includes("\\") || cell.replace(/\\[\\bfnrtv0]/g, "").includes("\\")) return false;
  return /^[{[]/.test(cell) ? /^[{[]\\[nr]/.test(cell) || !cell.replaceAll("\\\\", "").includes("\\") : alsoPlainText;
}

/** How to read a table that begins with `head`. */
export function tableOf(
  head: string,
  delimiter: string,
  given: TableFormat | undefined,
  warn: (text: string) => void,
): Table {
  if (given === "csv") return { hasQuotes: true, values: (cells) => cells };
  if (given) return { hasQuotes: false, values: (cells) => unescaped(cells, delimiter, NULLS[given]) };

  const hasNulls = new RegExp(`(^|[${delimiter}])\\\\N($|[${delimiter}])`, "m").test(head);
  const isQuoted = new RegExp(`(^|(?<!\\\\)[${delimiter}])"[^"\n]*(""|(?<!\\\\)[${delimiter}\n])`, "m").test(head);
  if (hasNulls && !isQuoted) {
    warn(
      "The file has \\N for missing values, so it is read as PostgreSQL's text format. If that is wrong, give --format.",
    );
    return tableOf(head, delimiter, "postgres", warn);
  }
  return {
    hasQuotes: true,
    values(given) {
      const cells = given.map((cell) => (cell === "\\N" ? "" : cell));
      if ((hasNulls || !isQuoted) && cells.some((cell) => mayBeEscaped(cell, hasNulls || delimiter === "\t")))
        throw new Error(IN_DOUBT);
      if (cells.includes("NULL"))
        warn(
          "NULL counts as missing in a task's own fields, and as text elsewhere. --format mysql makes it missing everywhere, and --format csv nowhere.",
        );
      return cells;
    },
  };
}
