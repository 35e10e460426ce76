// Each fault alone, under load: what it repeated, and how late it made the latest task of each kind. It fails on a
// broken promise, and marks a figure that is past its bound. An argument picks faults by name.
import { FAULTS } from "../tests/faults/faults.ts";
import { startRig } from "../tests/faults/rig.ts";
import { runFault } from "../tests/faults/run.ts";
import { startBystanders, TIGHT } from "./support/bystanders.ts";
import { printTable } from "./support/figures.ts";

const wanted = new RegExp(process.argv[2] ?? "");
const seconds = (ms) => (ms > 0 ? (ms / 1000).toFixed(2) : "");

function within(bound, value, text = value) {
  if (value <= bound) return text;
  process.exitCode = 1;
  return `**${text}**`;
}

async function measure(rig, name, fault) {
  const stopBystanders = await startBystanders(rig);
  const { traffic, repeats, worstLatenessMs, redisAwayMs, redisFullMs } = await runFault(rig, name, fault);
  const beside = await stopBystanders();
  const late = (ms, boundMs) => within(redisAwayMs > 0 ? redisAwayMs + 1000 : boundMs, ms, seconds(ms));
  return [
    traffic.tasks,
    repeats,
    seconds(redisAwayMs),
    late(worstLatenessMs.others, 1000),
    late(Math.max(worstLatenessMs.inProgress, beside.inProgressMs), 3000),
    // A full Redis takes no new task, so schedules wait for room.
    late(beside.occurrenceMs, redisFullMs + 1000),
    late(beside.roomyMs, 1000),
    late(beside.longestGapMs, 3000),
    `${within(TIGHT.rate.limit, beside.busiestSecond)}, ${within(TIGHT.concurrency, beside.mostAtOnce)}`,
  ];
}

const rows = [];
for (const [kind, faults] of Object.entries(FAULTS)) {
  let rig;
  for (const [name, fault] of Object.entries(faults).filter(([name]) => wanted.test(name))) {
    rig ??= await startRig(kind);
    const row = await measure(rig, name, fault).catch(console.error);
    rows.push([name, ...(row ?? ["FAILED"])]);
    console.error(rows.at(-1).join(" | "));
    if (row) continue;
    process.exitCode = 1;
    rig = void (await rig.stop());
  }
  await rig?.stop();
}
const latenesses = ["a task", "in progress", "an occurrence", "within limits"];
printTable(["fault", "tasks", "repeated", "Redis away", ...latenesses, "at its limits", "peaks"], rows);
process.exit();
