import { setTimeout as pause } from "node:timers/promises";
import { Belfry } from "@belfry/client";
import { until } from "@belfry/tests/until";
import { assertClean, check } from "../faults/checker.ts";
import { SEED } from "../faults/random.ts";
import { requeuedIds } from "../faults/run.ts";
import { startWorkload } from "../faults/workload.ts";

const LOAD = { perSecond: 100, changesPerSecond: 20 };

/** Five creates a second through the client, with its defaults. Stopping it answers how they went. */
function startClient(url: string, apiKey: string) {
  const { tasks } = new Belfry({ url, apiKey }).queue("client");
  const outcome = { errors: [], slowestCreateMs: 0 };
  const creates = [];
  const ticker = setInterval(() => {
    const sentAtMs = Date.now();
    const create = tasks.create({ delay: "3650d", target: { url: "http://127.0.0.1:1/" } }).then(
      () => (outcome.slowestCreateMs = Math.max(outcome.slowestCreateMs, Date.now() - sentAtMs)),
      (error) => outcome.errors.push(error.message),
    );
    creates.push(create);
  }, 200);
  return async () => {
    clearInterval(ticker);
    await Promise.all(creates);
    return outcome;
  };
}

/** Runs one drill under load through the api's Service, and has the fault tests' checker judge it. */
export async function runDrill(site, drill, { mayFailCreates = false } = {}) {
  await site.isReady();
  const [key, epoch] = [await site.key(), await site.epoch()];
  const load = await startWorkload([site], { ...LOAD, key, targetHost: process.env.TESTBED_ADDRESS });
  const stopClient = startClient(site.url, key);
  try {
    await load.flows();
    await pause(2000);
    await drill({ site, load });
    await site.isWhole();
    await load.flows();
    await until(() => load.history.tasks.length >= 1000);
    const [history, client] = await Promise.all([load.finish(), stopClient()]);
    const logs = await site.logs();
    for (const id of requeuedIds({ output: () => logs }, load.queue)) history.tasks[id].wasRequeued = true;
    const verdict = check(history);
    assertClean(verdict, SEED);
    if (client.errors.length > 0 && !mayFailCreates)
      throw new Error(`${client.errors.length} creates failed: ${client.errors[0]}`);
    return { ...verdict, ...client, history, newPrimaries: (await site.epoch()) - epoch };
  } finally {
    load.close();
    await stopClient();
  }
}
