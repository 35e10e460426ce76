import { setTimeout as pause } from "node:timers/promises";
import { until } from "@belfry/tests/until";
import { assertClean, check } from "./checker.ts";
import { FAULTS, MIXABLE, restartInTurn } from "./faults.ts";
import { startQStashLoad } from "./qstash-load.ts";
import { draw, pick, SEED } from "./random.ts";
import { startRulesLoad } from "./rules-load.ts";
import { startWorkload } from "./workload.ts";

/** Rescue would hide a path that never recovers. */
function flowsThroughKafka(rig, load) {
  return until(async () => {
    const before = await rig.rescued();
    await load.flows();
    return (await rig.rescued()) === before;
  }, 120_000);
}

export function requeuedIds(rig, queue: string): string[] {
  const lines = rig.output().match(/^\{.*"taskIds".*/gm) ?? [];
  return lines
    .map((line) => JSON.parse(line))
    .flatMap((line) => (line.queue === queue ? line.taskIds : []))
    .map((id) => id.split("/").at(-1));
}

/** Runs one fault under load, waits for Belfry to recover by itself, and judges the history. */
export async function runFault(rig, name: string, fault, loadOptions?) {
  const logFrom = new Date().toISOString();
  await rig.recovers();
  const load = await startWorkload(rig.apis, loadOptions);
  const sideLoads = [await startRulesLoad(rig.apis), await startQStashLoad(rig.apis)];
  try {
    await load.flows();
    await pause(1000 * draw("begin", name));
    const choose = (choices) => pick(choices, "victim", name);
    await fault({ rig, load, choose, victim: (role) => choose(rig.ofRole(role)) });
    await rig.recovers();
    await flowsThroughKafka(rig, load);
    // Enough for the checker, however short the fault was.
    await until(() => load.history.tasks.filter(({ create }) => create?.status < 300).length >= 700);
    const [history] = await Promise.all([load.finish(), ...sideLoads.map((one) => one.finish())]);
    for (const id of requeuedIds(rig, load.queue)) history.tasks[id].wasRequeued = true;
    const verdict = check(history);
    assertClean(verdict, SEED);
    const errors = rig.output().match(/.*"level":"(error|fatal)".*/g);
    if (errors) throw new Error(`A service logged an error: ${errors[0]}`);
    return { ...verdict, ...load.refusals };
  } catch (cause) {
    const lines = rig
      .output()
      .split("\n")
      .filter((line) => !line.includes("last attempt") && !(/"time":"(.*?)"/.exec(line)?.[1] < logFrom));
    const interruptions = JSON.stringify(load.history.interruptions);
    throw new Error(
      `"${name}" failed with BELFRY_TEST_SEED=${SEED}: ${cause.message}\n${interruptions}\n${lines.slice(-30).join("\n")}`,
      { cause },
    );
  } finally {
    load.close();
    for (const one of sideLoads) one.close();
  }
}

/**
 * Faults two at a time, in an order drawn from the seed, while `goesOn`. The first of each service is frozen but never
 * replaced, so that its memory can be followed.
 */
export function mixedFaults(goesOn, say = (_names) => undefined) {
  return async ({ rig, load }) => {
    const replaceable = rig.services.filter((service) => rig.ofRole(service.role)[0] !== service);
    const faults = {
      ...FAULTS.plain,
      "a rolling restart of a poller, a worker and an api": () => restartInTurn(replaceable),
    };
    const names = [...MIXABLE, Object.keys(faults).at(-1)];
    // Two faults of one round must not handle the same process, nor one wait for the api while the other has frozen it.
    const touches = (name) =>
      name
        .match(/poller|worker|api|Redis|Kafka|ready topic|etcd|targets/g)
        .map((part) => ({ Redis: "api", "ready topic": "Kafka" })[part] ?? part);
    for (let round = 0; goesOn(round); round++) {
      const first = pick(names, "first", round);
      const second = pick(
        names.filter((name) => !touches(name).some((part) => touches(first).includes(part))),
        "second",
        round,
      );
      say([first, second]);
      await Promise.all(
        [first, second].map(async (name, index) => {
          await pause(index * 3000 * draw("offset", round));
          await faults[name]({
            rig,
            load,
            victim: (role) => (name.includes("frozen") ? pick(rig.ofRole(role), "victim", round) : rig.ofRole(role)[1]),
          });
        }),
      );
      await rig.recovers();
      await load.flows();
    }
  };
}
