import { type Parser, parse } from "csv-parse";
import { MAX_ROW_CHARACTERS } from "../row.ts";
import { DIALECT } from "./csv-header.ts";

export interface CsvRecord {
  line: number;
  /** Absent where its quotes cannot be read. */
  cells?: string[];
}

/** Parses text as it comes. After a record that cannot be read, it begins again at the next line. */
export class CsvRecords {
  readonly #delimiter: string;
  readonly #hasQuotes: boolean;
  #parser: Parser | undefined;
  #records: CsvRecord[] = [];
  /** The line on which the next record begins, and the text from there on. */
  #line: number;
  #held = "";
  #heldFromLine: number;

  constructor(delimiter: string, firstLine: number, hasQuotes: boolean) {
    this.#hasQuotes = hasQuotes;
    this.#delimiter = delimiter;
    this.#line = firstLine;
    this.#heldFromLine = firstLine;
  }

  /** `undefined` is the end. */
  async feed(text: string | undefined): Promise<CsvRecord[]> {
    this.#held += text ?? "";
    // Each failure uses up a line.
    while (!(await this.#parse(text ?? "", text === undefined))) {
      this.#records.push({ line: this.#line++ });
      this.#parser = undefined;
    }
    this.#dropRead();
    return this.#records.splice(0);
  }

  async #parse(text: string, isLast: boolean): Promise<boolean> {
    // A new parser begins after the line that failed, which may not even have ended yet.
    if (!this.#parser) this.#dropRead();
    const input = this.#parser ? text : this.#held;
    if (!this.#parser && input === "") return true;
    this.#parser ??= parse({
      ...DIALECT,
      ...(!this.#hasQuotes && { quote: false, trim: false }),
      delimiter: this.#delimiter,
      max_record_size: MAX_ROW_CHARACTERS,
      on_record: (cells) => this.#take(cells),
    }).on("error", () => undefined);
    const parser = this.#parser.resume();
    return !(await new Promise((resolve) =>
      isLast ? parser.end(input, resolve as () => void) : parser.write(input, resolve),
    ));
  }

  #take(cells: string[]): null {
    this.#records.push({ line: this.#line++, cells });
    for (const text of cells) if (text.includes("\n")) this.#line += text.split("\n").length - 1;
    return null;
  }

  #dropRead(): void {
    let at = 0;
    for (; this.#heldFromLine < this.#line; this.#heldFromLine++) {
      at = this.#held.indexOf("\n", at) + 1;
      if (at === 0) break;
    }
    this.#held = this.#heldFromLine < this.#line ? "" : this.#held.slice(at);
  }
}
