// The async Python consumer against the TypeScript one, with empty handlers. `clients [runs]`.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "@belfry/tests/processes";
import { scratchDir } from "@belfry/tests/servers";
import { range } from "@belfry/tests/until";
import { PYTHON_CLIENT, pythonWith } from "../tests/slow/languages/toolchains.ts";
import { startBelfry } from "./support/belfry.ts";
import { median, printTable, withSpread } from "./support/figures.ts";
import { burst, warmUp } from "./support/loads.ts";
import { startWorkers } from "./support/peers.ts";
import { startCounter } from "./support/receiver.ts";

const BURST = 100_000;
const dir = scratchDir();
const python = [join(await pythonWith(dir, [PYTHON_CLIENT]), "python"), join(ROOT, "bench/peers/consumer.py")];

async function measure(program?: string[]) {
  const counter = await startCounter();
  const belfry = await startBelfry("standalone", "everysec", counter.url);
  const { add } = await belfry.queue("pulled", { target: null, pull: true });
  const workers = await startWorkers("belfry", belfry.api.url, counter.notesUrl, program);
  const { perSecond } = await burst(add, counter, BURST, await warmUp(add, counter, BURST / 2));
  await belfry.api.queue("pulled").counted({ scheduled: 0, running: 0, dead: 0 });
  await workers.stop().then(belfry.stop).then(counter.close);
  return perSecond;
}

const turns = [];
for (const _ of range(Number(process.argv[2] ?? 3))) turns.push([await measure(), await measure(python)]);
rmSync(dir, { recursive: true });
const shares = turns.map(([typeScript, own]) => own / typeScript);
printTable(
  ["TypeScript /s", "Python /s", "Python's share"],
  [[...[0, 1].map((at) => withSpread(turns.map((turn) => turn[at]))), withSpread(shares)]],
);
if (median(shares) < 1 / 3) throw new Error("Python's rate is under a third of TypeScript's.");
