// A million daily schedules over 50 zones against a million tasks, with `appendfsync everysec`.

import { sleep } from "@belfry/shared/platform";
import { until } from "@belfry/tests/until";
import { startBelfry } from "./support/belfry.ts";
import { figure, percent } from "./support/figures.ts";
import { burst, store, warmUp } from "./support/loads.ts";
import { startCounter } from "./support/receiver.ts";
import { describeIdle, stepReport } from "./support/report.ts";
import { addSchedulesTo, ZONES } from "./support/schedules.ts";

const MILLION = { from: 10 ** 9, count: 1_000_000 };

const counter = await startCounter();
const belfry = await startBelfry("cluster", "everysec", counter.url);
const { step, note, print } = stepReport(belfry);
await belfry.queue("schedules");

const addSchedules = (tasks) => addSchedulesTo(belfry, tasks);

// Over 1,200 minutes of the day, of which none comes during the run.
const laterMs = Math.floor(Date.now() / 60_000 + 120) * 60_000;
const scattered = (n) => laterMs + (Math.floor(n / ZONES.length) % 1200) * 60_000;
const taskIntake = await warmUp(belfry.add, counter);

async function fill(kind, add) {
  let perSecond;
  await step(`Storing a million ${kind}`, async () => {
    const before = await belfry.redis.usedBytes();
    perSecond = await store(add, MILLION, scattered);
    return `${figure(perSecond)} a second, ${figure(((await belfry.redis.usedBytes()) - before) / MILLION.count)} bytes each`;
  });
  await sleep(3000);
  note(`Idle with a million ${kind}`, await describeIdle(belfry));
  return perSecond;
}

const emptyBytes = await belfry.redis.usedBytes();
await fill("tasks", (await belfry.queue("tasks")).add);
await belfry.api.queue("tasks").send("DELETE", "?force=true");
await until(async () => (await belfry.redis.usedBytes()) < emptyBytes + 2 ** 22);
const scheduleIntake = await fill("schedules", addSchedules);

// The first round of each warms up.
for (const count of [20_000, 100_000]) {
  const plain = await burst(belfry.add, counter, count, taskIntake);
  const measure = count === 100_000 ? step : (_, work) => work();
  await measure("100,000 schedules due at one instant", async () => {
    const { perSecond, early } = await burst(addSchedules, counter, count, scheduleIntake);
    return `${figure(perSecond)} a second, ${percent(perSecond / plain.perSecond)} of plain tasks' ${figure(plain.perSecond)}; ${early} early`;
  });
}

await belfry.stop();
counter.close();
print();
