// The drill of `scripts/test --slow`. It judges the promises, and no lateness.
import { installation } from "./cluster.ts";
import { cutOff } from "./drills.ts";
import { runDrill } from "./run.ts";

const site = installation();
await site.isWhole();
const { nodeName } = (await site.primary()).spec;
const { traffic, newPrimaries } = await runDrill(site, cutOff(nodeName, { untilNoticed: false }));
console.log(JSON.stringify({ tasks: traffic.tasks, newPrimaries }));
process.exit();
