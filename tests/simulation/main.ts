// scripts/simulate
import { hash } from "node:crypto";
import { availableParallelism } from "node:os";
import { stopSignal } from "@belfry/cli/commands/stop-signal";
import { range } from "@belfry/tests/until";
import { Command, InvalidArgumentError, Option } from "commander";
import { Coverage, missedIn, summaryOf } from "./coverage.ts";
import { PLANTS } from "./plants.ts";
import { play } from "./play.ts";
import { explain, headingOf, lineOf, storeOf } from "./report.ts";

const MOST_SEEDS = 1_000_000;

function readRange(text: string): number[] {
  const [, from, to = from] = /^(\d{1,15})(?:-(\d{1,15}))?$/.exec(text) ?? [];
  if (!(to - from >= 0 && to - from < MOST_SEEDS))
    throw new InvalidArgumentError(`Give one seed, as 7, or up to ${MOST_SEEDS}, as 1-200 or 3,7-9.`);
  return range(to - from + 1).map((n) => Number(from) + n);
}

const readSeeds = (text: string): number[] => [...new Set(text.split(",").flatMap(readRange))];

function readJobs(text: string): number {
  if (!/^[1-9]\d{0,2}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1 to 999.");
  return Number(text);
}

function printHistory(result): void {
  console.log([headingOf(result), ...result.history.map(lineOf)].join("\n"));
  if (result.failure) console.log(storeOf(result));
}

async function playSeeds(seeds: number[], { jobs, history, paths: listsPaths, keepGoing }): Promise<boolean> {
  const [coverage, digests, beganAtMs] = [new Coverage(), new Map(), Date.now()];
  const total = { faults: 0, tasks: 0, attempts: 0, calls: 0, seconds: 0 };
  const seconds = () => Math.round((Date.now() - beganAtMs) / 1000);
  let failures = 0;
  const marks = await play(seeds, { jobs, wantsHistory: history }, (result) => {
    if (history) printHistory(result);
    if (result.failure) console.log(failures++ === 0 || !keepGoing ? explain(result) : explain(result).split("\n")[0]);
    for (const name in total) total[name] += result.figures[name];
    coverage.add(result.paths);
    digests.set(result.seed, result.digest);
    if (digests.size % 100 === 0) console.error(`${digests.size} of ${seeds.length} seeds, in ${seconds()} s`);
    return !stopped.aborted && (keepGoing || !result.failure);
  });

  const paths = coverage.judge(marks);
  if (listsPaths)
    for (const { name, runs, isMeant } of paths)
      console.log(`${String(runs).padStart(6)} ${name}${isMeant ? "" : " (not meant)"}`);
  const digest = hash("sha1", String(seeds.map((seed) => digests.get(seed)))).slice(0, 16);
  console.log(`${digests.size - failures} of ${digests.size} seeds passed, in ${seconds()} s.`);
  console.log(
    `They had ${total.faults} faults, ${total.tasks} tasks, ${total.attempts} attempts and ${total.calls} calls of Redis, in ${Math.round(total.seconds)} simulated seconds.`,
  );
  console.log(summaryOf(paths));
  const missed = missedIn(paths, digests.size);
  for (const { name } of missed) console.log(`Never reached: ${name}`);
  console.log(`Digest: ${digest}`);
  return failures + missed.length === 0;
}

async function findPlants(seeds: number[], { jobs, planted, history }): Promise<boolean> {
  const wanted = Object.entries(PLANTS).filter(([name]) => planted === true || name.includes(planted));
  if (wanted.length === 0)
    program.error(`No planted bug has "${planted}" in its name. The bugs are:\n${Object.keys(PLANTS).join("\n")}`);
  let areAllFound = true;
  for (const [name, plant] of wanted) {
    const failed = [];
    await play(seeds, { jobs, plant, wantsHistory: history }, (result) => {
      if (history) printHistory(result);
      if (result.failure) failed.push(result);
      return !stopped.aborted && !result.failure;
    });
    if (stopped.aborted) return false;
    const [first] = failed.sort((a, b) => a.seed - b.seed);
    const isFound = plant.rules.includes(first?.failure.rule);
    const miss = first ? "NOT FOUND, since a seed broke another rule first" : `NOT FOUND in ${seeds.length} seeds`;
    console.log(`${name}: ${isFound ? `found by seed ${first.seed}, as "${first.failure.rule}"` : miss}`);
    if (first && (!isFound || wanted.length === 1)) console.log(explain(first, name));
    areAllFound &&= isFound;
  }
  return areAllFound;
}

// Output fails once `head` has seen enough.
const hasNoReader = new AbortController();
process.stdout.on("error", () => hasNoReader.abort());
const stopped = AbortSignal.any([stopSignal(), hasNoReader.signal]);

const program = new Command("scripts/simulate")
  .description("Runs Belfry's own code through faults, on simulated time. A seed always gives the same run.")
  .addOption(new Option("--seed <number>", "run this one").argParser(readSeeds).conflicts("seeds"))
  .option("--seeds <list>", "run these, as 1-50 or 3,7-9; by default 1-200, or 1-1000 for planted bugs", readSeeds)
  .option("--history", "print all that happened")
  .option("--paths", "print each path, with the number of seeds that reached it")
  .option("--keep-going", "do not stop at the first failure")
  .addOption(
    new Option("--planted [text]", "plant each bug whose name has this text, and look for it").conflicts([
      "paths",
      "keepGoing",
    ]),
  )
  .option("--jobs <count>", "how many seeds run at once", readJobs, availableParallelism())
  .parse();
const seeds = program.opts().seed ?? program.opts().seeds ?? readSeeds(program.opts().planted ? "1-1000" : "1-200");
const options = { ...program.opts(), jobs: Math.min(program.opts().jobs, seeds.length) };
// Ctrl-C also ends the processes that play.
const hasPassed = await (options.planted ? findPlants : playSeeds)(seeds, options).catch((error) =>
  stopped.aborted ? false : Promise.reject(error),
);
process.exitCode = hasPassed && !stopped.aborted ? 0 : 1;
