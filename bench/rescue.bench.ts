// That rescue keeps out of the way while all is well, and carries the load while Kafka is away: for 5 minutes, or as
// many as the argument says. With `appendfsync always`. It fails on a repeat.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startKafka } from "@belfry/cli/servers/kafka";
import { sleep } from "@belfry/shared/platform";
import { sumOfMetric } from "@belfry/tests/metrics";
import { tools } from "@belfry/tests/servers";
import { until } from "@belfry/tests/until";
import { startBelfry } from "./support/belfry.ts";
import { figure, percent } from "./support/figures.ts";
import { burst, steady, warmUp } from "./support/loads.ts";
import { startCounter } from "./support/receiver.ts";
import { describeIdleWithTenWorkers, describeLateness, describeResident, stepReport } from "./support/report.ts";

const minutes = Number(process.argv[2] ?? 5);
const counter = await startCounter();
const belfry = await startBelfry("cluster", "always", counter.url);
const { step, note, print } = stepReport(belfry);
const rescued = () => sumOfMetric(belfry.services, "belfry_rescued_total");

async function withKafkasShare(tasks, load) {
  const before = await rescued();
  const result = await load();
  return `${result}; ${percent(1 - ((await rescued()) - before) / tasks)} through Kafka`;
}

const evenly = (seconds, leadMs?) =>
  withKafkasShare(1000 * seconds, async () => describeLateness(await steady(belfry.add, counter, { seconds, leadMs })));

const intakeAtLeast = await warmUp(belfry.add, counter);
await step("No fault, 1,000 a second", () => evenly(15));
await step("No fault, 100,000 due at one instant", () =>
  withKafkasShare(100_000, async () => {
    const { perSecond } = await burst(belfry.add, counter, 100_000, intakeAtLeast);
    return `${figure(perSecond)} a second`;
  }),
);

await step(`Kafka away for ${minutes} minutes, 1,000 a second`, async () => {
  const leadMs = 3000 + 3000 * minutes;
  const killing = sleep(leadMs + 1000).then(async () => {
    await belfry.infra.servers.Kafka.stop("SIGKILL");
    await sleep(30_000);
    note("Resident MiB 30 s into that", describeResident(belfry));
  });
  const [result] = await Promise.all([evenly(60 * minutes + 1, leadMs), killing]);
  note("Resident MiB at its end", describeResident(belfry));
  return result;
});

await step("Kafka back", async () => {
  const dir = join(belfry.infra.dir, "kafka");
  const [, port, controllerPort] = /^listeners=.*:(\d+),.*:(\d+)$/m.exec(
    readFileSync(join(dir, "server.properties"), "utf8"),
  );
  belfry.infra.servers.Kafka = await startKafka({ dir, port, controllerPort }, tools);
  const backAtMs = Date.now();
  await until(async () => (await evenly(1, 500)).endsWith(" 100% through Kafka"));
  return `after ${figure((Date.now() - backAtMs) / 1000)} s: ${await evenly(5)}`;
});

await step("Idle with ten workers, share of a core", () => describeIdleWithTenWorkers(belfry));
await belfry.stop();
counter.close();
print();
