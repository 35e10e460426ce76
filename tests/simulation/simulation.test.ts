import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "@belfry/tests/processes";
import { expect, test } from "vitest";
import { Coverage, missedIn } from "./coverage.ts";
import { PLANTS } from "./plants.ts";
import { play } from "./play.ts";
import { NOT_MEANT, RARE } from "./rare-paths.ts";
import { explain } from "./report.ts";

async function resultsOf(seeds, options = {}) {
  const results = [];
  const marks = await play(seeds, options, (result) => results.push(result) > 0 && !result.failure);
  return { results, marks };
}

test("a few seeds keep every promise, and each gives the same run in another process and after other seeds", async () => {
  const [{ results, marks }, again] = [await resultsOf([1, 2, 3]), await resultsOf([3, 1])];
  expect(results.filter(({ failure }) => failure).map((result) => explain(result))).toEqual([]);
  const digests = results.map(({ digest }) => digest);
  expect([again.results.map(({ digest }) => digest), new Set(digests).size]).toEqual([[digests[2], digests[0]], 3]);

  const coverage = new Coverage();
  for (const { paths } of results) coverage.add(paths);
  const paths = coverage.judge(marks);
  expect(missedIn(paths, 3)).toEqual([]);
  expect(missedIn(paths, 1000).length).toBeGreaterThan(0);
  expect(missedIn(paths, 1000).length).toBeLessThan(paths.length / 2);
  expect([...NOT_MEANT, ...RARE].filter((name) => !paths.some((path) => path.name === name))).toEqual([]);
});

test("a planted bug fails a seed, with the history of the task concerned", async () => {
  const seeds = Array.from({ length: 50 }, (_, n) => n + 1);
  const { results } = await resultsOf(seeds, { plant: PLANTS["an erased task stays in the index of tags"] });
  expect(explain(results.at(-1))).toMatch(/^Seed \d+ broke the rule "left-over"\. .*tags[\s\S]*--history/);
});

test("every planted bug still fits the code", () => {
  const fits = ({ file, old }) => readFileSync(join(ROOT, file), "utf8").split(old).length === 2;
  expect(Object.keys(PLANTS).filter((name) => !fits(PLANTS[name]))).toEqual([]);
});
