import { sleep } from "@belfry/shared/platform";
import { until } from "@belfry/tests/until";
import { figure } from "./figures.ts";
import { latenessOf, store } from "./loads.ts";
import { describeLateness } from "./report.ts";

/** Answers a function that runs `work` while another queue has tasks coming due, and gives their lateness meanwhile. */
export async function startNeighbour(belfry, counter) {
  const neighbour = await belfry.queue("neighbour");
  return async (perSecond, mostSeconds, fromMs, work) => {
    const tally = counter.expect(perSecond * mostSeconds);
    const runAtOf = (n) => fromMs + Math.floor((n * 1000) / perSecond);
    await store(neighbour.add, tally, runAtOf);
    await sleep(fromMs - Date.now());
    await work();
    const count = Math.min(tally.count, Math.ceil(((Date.now() - fromMs) * perSecond) / 1000));
    await until(() => !tally.arrivedAtMs.subarray(0, count).includes(Number.NaN));
    const cancel = () => belfry.api.queue("neighbour").send("POST", "/tasks/cancel", { all: true, limit: 10_000 });
    await until(async () => !(await cancel()).body.hasMore);
    const [lateness, seconds] = [latenessOf(tally, runAtOf, count), count / perSecond];
    return { ...lateness, seconds, toString: () => `${describeLateness(lateness)}, over ${figure(seconds)} s` };
  };
}
