// Each drill alone, under load, on the test bed: scripts/testbed exec -- scripts/bench drills [PATTERN]
// It fails on a broken promise or a failed create, and marks a figure that is past its bound.
import { installation, NODES } from "../tests/testbed/cluster.ts";
import { cutOff, drain, hideFromSentinels, restart } from "../tests/testbed/drills.ts";
import { runDrill } from "../tests/testbed/run.ts";
import { printTable } from "./support/figures.ts";

const wanted = new RegExp(process.argv[2] ?? "");
const site = installation();
const rows = [];

function late(ms, boundMs = Number.POSITIVE_INFINITY) {
  const text = ms > 0 ? (ms / 1000).toFixed(2) : "";
  if (ms <= boundMs) return text;
  process.exitCode = 1;
  return `**${text}**`;
}

/** The seconds in which tasks came due that were then over a second late, for reading the pods' logs. */
function lateSeconds({ tasks }) {
  const isLate = ({ group, change, create, runAtMs, deliveries }) =>
    !group && !change && deliveries[0]?.atMs > Math.max(runAtMs, create.answeredAtMs) + 1000;
  return [...new Set(tasks.filter(isLate).map(({ runAtMs }) => new Date(runAtMs).toISOString().slice(11, 19)))].sort();
}

async function measure(name, drill, [boundMs, inProgressBoundMs] = [1000, 1000]) {
  if (!wanted.test(name)) return;
  try {
    const { traffic, repeats, worstLatenessMs, slowestCreateMs, newPrimaries, history } = await runDrill(site, drill);
    const latenesses = [late(worstLatenessMs.others, boundMs), late(worstLatenessMs.inProgress, inProgressBoundMs)];
    if (newPrimaries > 0 && !/redis/i.test(name)) throw new Error("The sentinels replaced a sound primary.");
    rows.push([name, traffic.tasks, repeats, newPrimaries, ...latenesses, late(slowestCreateMs)]);
    console.error(rows.at(-1).join(" | "), ...lateSeconds(history));
  } catch (error) {
    console.error(name, error);
    rows.push([name, "FAILED"]);
    process.exitCode = 1;
  }
}

const primarysNode = async () => (await site.primary()).spec.nodeName;

await site.isWhole();
await measure("no fault", ({ load }) => load.flows());
for (const node of NODES) {
  const hasPrimary = node === (await primarysNode());
  await measure(
    `${node} cut off${hasPrimary ? ", with the Redis primary" : ""}`,
    cutOff(node),
    hasPrimary ? [5000, 5000] : [1000, 3000],
  );
}
await measure("the Redis primary cut off from the sentinels alone", hideFromSentinels, [5000, 5000]);
for (const { kind, metadata } of await site.list("deployments,statefulsets"))
  await measure(`a rolling restart of ${metadata.name}`, restart(`${kind}/${metadata.name}`));
for (const node of NODES)
  await measure(`a drain of ${node}${node === (await primarysNode()) ? ", with the Redis primary" : ""}`, drain(node));

if (rows.length === 0) throw new Error(`No drill's name matches ${wanted}.`);
printTable(["drill", "tasks", "repeated", "new primaries", "a task", "in progress", "slowest create"], rows);
process.exit();
