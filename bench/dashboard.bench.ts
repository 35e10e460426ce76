// How long each view of the dashboard takes to load, with ten million tasks, 10,000 queues and a million groups.
import { startBelfry } from "./support/belfry.ts";
import { everyView, furnish, NOWHERE, timeViews } from "./support/dashboard.ts";
import { printTable } from "./support/figures.ts";
import { FILLED_ID, fill } from "./support/fill.ts";

const belfry = await startBelfry("cluster", "everysec", NOWHERE);
const TASKS = Number(process.argv[2] ?? 10) * 1_000_000;
await furnish(belfry, TASKS / 10);
await fill(belfry, "bench", TASKS);
const times = await timeViews(belfry.api.url, everyView(FILLED_ID));
await belfry.stop();
printTable(["milliseconds to load"], [[times]]);
