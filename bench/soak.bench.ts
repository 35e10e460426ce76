// Mixed faults under load, for 20 minutes or as many as the argument says. It fails on a broken promise, on too few
// tasks, on one that is 15 s late, and on a service that leaks or outgrows its pod.
import { range } from "@belfry/tests/until";
import { restartInTurn } from "../tests/faults/faults.ts";
import { underOpenAttempts } from "../tests/faults/open/open-attempts.ts";
import { SEED } from "../tests/faults/random.ts";
import { startRig } from "../tests/faults/rig.ts";
import { mixedFaults, runFault } from "../tests/faults/run.ts";
import { median, printTable } from "./support/figures.ts";
import { podLimitMiB, residentMiB } from "./support/usage.ts";

const minutes = Number(process.argv[2] ?? 20);
const PER_SECOND = 860;
const LEAST_PER_MINUTE = 50_000;
const MOST_LATENESS_MS = 15_000;
const MOST_GROWTH = 1.25;

const rig = await startRig("plain");
const firsts = ["api", "poller", "worker"].map((role) => rig.ofRole(role)[0]);
// Resident memory follows the largest backlog so far. Only what survives a collection tells a leak from that.
const collector = new URL("./support/collect-garbage.js", import.meta.url).href;
await restartInTurn(firsts, {}, { nodeArgs: ["--expose-gc", "--import", collector] });
await rig.recovers();
const followed = firsts.map(({ role, process }) => ({ role, process, samples: [] }));
const [startAtMs, endAtMs] = [Date.now(), Date.now() + minutes * 60_000];
const byQuarter = (readings) =>
  range(4).map((n) =>
    readings
      .filter(({ atMs }) => Math.floor((4 * (atMs - startAtMs)) / (endAtMs - startAtMs)) === n)
      .map(({ mib }) => mib),
  );
const sampler = setInterval(() => {
  for (const { process, samples } of followed) samples.push({ atMs: Date.now(), mib: residentMiB(process.pid) });
}, 1000);

let faults = 0;
const mixed = mixedFaults(
  () => Date.now() < endAtMs,
  (names) => {
    faults += names.length;
    console.error(`${new Date().toISOString()} ${names.join(" + ")}`);
  },
);
let open;
async function soak(context) {
  open = await underOpenAttempts(rig, () => mixed(context));
}
const { traffic, repeats, latest } = await runFault(rig, "the soak", soak, {
  perSecond: PER_SECOND,
  changesPerSecond: 30,
});
clearInterval(sampler);
await rig.stop();

printTable(
  ["seed", "minutes", "faults", "tasks", "replaced", "moved", "cancelled", "repeated", "worst lateness"],
  [
    [
      SEED,
      minutes,
      faults,
      traffic.tasks,
      traffic.replace,
      traffic.move,
      traffic.cancel,
      repeats,
      `${(latest.latenessMs / 1000).toFixed(1)} s`,
    ],
  ],
);
printTable(
  ["open attempts", "tasks", "leases with no report", "in a lost reply to take", "consumers killed", "frozen"],
  [
    ["pulled", open.pulled.tasks, open.pulled.abandoned, open.pulled.lostReplies, open.killed, open.frozen],
    ["pushed", open.pushed.tasks, open.pushed.abandoned],
  ],
);
const memory = followed.map(({ role, process, samples }) => {
  const collections = process
    .output()
    .match(/^\{"atMs".*/gm)
    .map((line) => JSON.parse(line));
  return {
    role,
    // The least of each quarter, because a backlog comes and goes, and a leak raises the floor.
    live: byQuarter(collections).map((all) => Math.min(...all)),
    heap: byQuarter(collections.map(({ atMs, heapMiB }) => ({ atMs, mib: heapMiB }))).map((all) =>
      Math.round(median(all)),
    ),
    resident: byQuarter(samples).map((all) => Math.round(median(all))),
    peak: Math.round(Math.max(...samples.map(({ mib }) => mib))),
  };
});
printTable(
  ["MiB", "least in use, by quarter", "V8's heap, by quarter", "median resident, by quarter", "peak resident"],
  memory.map(({ role, live, heap, resident, peak }) => [
    role,
    live.map((mib) => mib.toFixed(1)).join(", "),
    heap.join(", "),
    resident.join(", "),
    peak,
  ]),
);

if (traffic.tasks < minutes * LEAST_PER_MINUTE) throw new Error("Too little traffic.");
if (latest.latenessMs > MOST_LATENESS_MS) throw new Error(`A task was too late: ${JSON.stringify(latest)}`);
// The first quarter is left out, because code is still being loaded and compiled.
if (memory.some(({ live: [, second, , last] }) => !(last <= second * MOST_GROWTH)))
  throw new Error("A service's memory grew.");
if (memory.some(({ role, peak }) => peak > podLimitMiB(role)))
  throw new Error("A service outgrew its pod's memory limit.");
