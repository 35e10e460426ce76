import { hash } from "node:crypto";
import { BelfryError, type ItemResult } from "@belfry/client";
import { warn } from "../manage/output.ts";
import { contentDigest, refusalOf } from "./complete.ts";
import { type Good, itemOf } from "./row.ts";

const MAX_REMEMBERED = 5_000_000;

/** What became of a row, or would. */
export type Outcome = Pick<ItemResult, "id" | "status"> & { error?: Error & { code?: string } };

const shortHash = (text: string): number => hash("sha256", text, "buffer").readUIntBE(0, 6);

/** A dry run. The api judges each row against what is stored, and this against the rows before it. */
export class Rehearsal {
  /** The content of each id that would have been created, both as hashes. */
  readonly #created = new Map<number, number>();
  #isAlone = false;

  /** For an api that cannot be reached, or takes no writes from this key. */
  goAlone(): void {
    if (!this.#isAlone)
      warn("The api cannot try these rows, so its guards on targets and the ids that it has are not checked.");
    this.#isAlone = true;
  }

  async judge(rows: Good[], ask: () => Promise<Outcome[]>): Promise<Outcome[]> {
    const answers = this.#isAlone
      ? undefined
      : await ask().catch((error) => {
          if (!(error instanceof BelfryError && error.status === 403)) throw error;
          this.goAlone();
        });
    const outcomes: Outcome[] = [];
    for (const [index, row] of rows.entries()) {
      const outcome = answers?.[index] ?? (await judgeAlone(row));
      outcomes.push(outcome.status === 201 ? { ...outcome, status: this.#statusAfterEarlier(row) } : outcome);
    }
    return outcomes;
  }

  #statusAfterEarlier(row: Good): number {
    const { id, group } = itemOf(row);
    const [key, content] = [shortHash(`${"task" in row}\n${group ?? ""}\n${id}`), shortHash(contentDigest(row))];
    const earlier = this.#created.get(key);
    if (earlier !== undefined) return earlier === content ? 200 : 409;
    if (this.#created.size < MAX_REMEMBERED && this.#created.set(key, content).size === MAX_REMEMBERED)
      warn("Rows from here on are compared only with the first five million, for ids that repeat.");
    return 201;
  }
}

async function judgeAlone(row: Good): Promise<Outcome> {
  const [id, refusal] = [String(itemOf(row).id), await refusalOf(row)];
  return refusal ? { id, status: 400, error: new Error(refusal) } : { id, status: 201 };
}
