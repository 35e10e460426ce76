// 10,000 queues, each with waiting tasks, with `appendfsync everysec`.
import { groupBy, sleep } from "@belfry/shared/platform";
import { range } from "@belfry/tests/until";
import { startBelfry } from "./support/belfry.ts";
import { steady, warmUp } from "./support/loads.ts";
import { idOf, startCounter } from "./support/receiver.ts";
import { describeIdle, describeIdleWithTenWorkers, describeLateness, stepReport } from "./support/report.ts";

const QUEUES = 10_000;
const WAITING = 20;

async function eightAtOnce(items, work) {
  const rest = items.values();
  await Promise.all(
    range(8).map(async () => {
      for (const item of rest) await work(item);
    }),
  );
}

const counter = await startCounter();
const belfry = await startBelfry("cluster", "everysec", counter.url);
const { step, print } = stepReport(belfry);
await warmUp(belfry.add, counter);

// Each comes to exist with its first task, as a tenant's would.
const tenants = range(QUEUES - 1).map((n) => belfry.into(`tenant-${n}`, { target: { url: counter.url } }));
await eightAtOnce(tenants, ({ add }) =>
  add(range(WAITING).map((n) => ({ id: idOf(10 ** 9 + n), runAtMs: Date.now() + (1 + n) * 86_400_000 }))),
);
const scatter = (tasks) =>
  eightAtOnce([...groupBy(tasks, ({ id }) => Number(id.slice(5)) % tenants.length)], ([n, some]) =>
    tenants[n].add(some),
  );

await step("Lateness at 1,000 a second, in one queue", async () => describeLateness(await steady(belfry.add, counter)));
await step("Lateness at 1,000 a second, each task in the next queue", async () =>
  describeLateness(await steady(scatter, counter, { seconds: 20, leadMs: 15_000 })),
);
await sleep(5000);
await step("Idle, share of a core", () => describeIdle(belfry));
await step("The same, with ten workers", () => describeIdleWithTenWorkers(belfry));

await belfry.stop();
counter.close();
print();
