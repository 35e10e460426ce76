import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { ROOT, startProcess } from "@belfry/tests/processes";
import { pick } from "../random.ts";

const CALM_MS = 4000;

/** A consumer for each api. Every few seconds one is killed, or frozen for longer than a lease. */
export async function startConsumers(apis, queue: string, leaseMs: number) {
  const [started, harms] = [[], { killed: 0, frozen: 0 }];
  async function start({ url }) {
    const args = ["--v8-pool-size=0", "--import", "tsx", join(import.meta.dirname, "consumer.ts"), url, queue];
    const consumer = await startProcess(process.execPath, args, { TSX_TSCONFIG_PATH: "tsconfig.base.json" }, ROOT);
    started.push(consumer);
    return consumer;
  }
  const running = await Promise.all(apis.map(start));
  let isCalm = false;

  async function harmInTurn() {
    for (let round = 0; await pause(CALM_MS).then(() => !isCalm); round++) {
      const index = pick([...running.keys()], "consumer", round);
      if (round % 2 === 0) {
        await running[index].stop("SIGKILL");
        running[index] = await start(apis[index]);
        harms.killed++;
      } else {
        process.kill(running[index].pid, "SIGSTOP");
        await pause(2 * leaseMs);
        process.kill(running[index].pid, "SIGCONT");
        harms.frozen++;
      }
    }
  }
  const harming = harmInTurn();
  const calm = () => {
    isCalm = true;
    return harming;
  };

  return {
    harms,
    calm,
    events: () => started.flatMap(({ output }) => output().match(/^\{.*\}$/gm) ?? []).map((line) => JSON.parse(line)),
    stop: () => calm().then(() => Promise.all(running.map((consumer) => consumer.stop("SIGKILL")))),
  };
}
