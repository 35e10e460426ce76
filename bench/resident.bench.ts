// Where resident memory stops: the faults that pile up the most work in a service, again and again, and then no load.
import { sleep } from "@belfry/shared/platform";
import { range } from "@belfry/tests/until";
import { FAULTS } from "../tests/faults/faults.ts";
import { startRig } from "../tests/faults/rig.ts";
import { runFault } from "../tests/faults/run.ts";
import { printTable } from "./support/figures.ts";
import { residentMiB } from "./support/usage.ts";

const ROUNDS = 12;
const ROLES = ["api", "poller", "worker"];
const IDLE_MS = 120_000;

const rig = await startRig("plain");
const first = (role) => rig.ofRole(role)[0];
const rows = [];
function sample(when) {
  rows.push([when, ...ROLES.map((role) => Math.round(residentMiB(first(role).process.pid)))]);
  console.error(rows.at(-1).join(" | "));
}

async function rounds({ load }) {
  const cause = (name) => FAULTS.plain[name]({ rig, load, victim: first });
  for (const round of range(ROUNDS)) {
    await cause("Redis killed, and restarted after 3 s");
    await Promise.all([cause("an api frozen for 10 s"), cause("a worker frozen for 10 s")]);
    await cause("targets that hang, reset, drip or send gigabytes");
    await rig.recovers();
    sample(`round ${round + 1}`);
  }
}

await runFault(rig, "rounds of the same faults", rounds, { perSecond: 860, changesPerSecond: 30 });
await sleep(IDLE_MS);
sample(`idle for ${IDLE_MS / 1000} s`);
await rig.stop();
printTable(["resident MiB after", ...ROLES], rows);
