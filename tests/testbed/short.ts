// The drill of `scripts/test --slow`. It judges the promises, and no lateness. It also runs the manual's commands for pods.
import assert from "node:assert/strict";
import { blocks } from "@belfry/tests/manual";
import { eventually, installation, shell } from "./cluster.ts";
import { cutOff } from "./drills.ts";
import { runDrill } from "./run.ts";

const site = installation();
await site.isWhole();
const [doctor] = blocks("docs/guides/monitoring.md", "Alerts", "sh");
assert.match(await eventually(() => shell(doctor), 60_000), /^ok +belfry\.ready:/m);
const [upgrade] = blocks("docs/guides/upgrading.md", "To a new format", "sh");
assert.match(await shell(upgrade.replace("NEW-POD", "deploy/belfry-api")), /format 3/);
const { nodeName } = (await site.primary()).spec;
const { traffic, newPrimaries } = await runDrill(site, cutOff(nodeName, { untilNoticed: false }));
console.log(JSON.stringify({ tasks: traffic.tasks, newPrimaries }));
process.exit();
