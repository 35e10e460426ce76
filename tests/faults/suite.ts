import { STORE } from "@belfry/tests/servers";
import { until } from "@belfry/tests/until";
import { afterAll, expect, test } from "vitest";
import { FAULTS } from "./faults.ts";
import { besideHangingHost } from "./hanging-host.ts";
import { killsOfTheStore } from "./kills.ts";
import { underOpenAttempts } from "./open/open-attempts.ts";
import { startRig } from "./rig.ts";
import { mixedFaults, runFault } from "./run.ts";
import { underSchedules } from "./schedules.ts";

const REDIS_RESTART = "Redis killed, and restarted after 3 s";
const LIMITED = "a killed worker and a Redis restart, in a queue with a rate, a concurrency and a breaker";
const limits = { rate: { limit: 600, per: "1s" }, concurrency: 60, breaker: { failures: 20, cooldown: "500ms" } };

async function inTurn(context, ...names) {
  for (const name of names) await FAULTS.plain[name](context).then(context.rig.recovers);
}

const IN_MEMORY = {
  ...FAULTS,
  plain: {
    ...FAULTS.plain,
    "two faults at once, twice": mixedFaults((round) => round < 2),
    [LIMITED]: (context) => inTurn(context, "kill -9 of a worker", REDIS_RESTART),
    "a killed worker and a Redis restart, with tasks that wait for a hanging host": (context) =>
      besideHangingHost(context.rig, () => inTurn(context, "kill -9 of a worker", REDIS_RESTART)),
    "killed and frozen pollers and a Redis restart, with one task for each occurrence of a schedule": (context) =>
      underSchedules(context.rig, () =>
        inTurn(context, "kill -9 of a poller", "a poller frozen for 10 s", REDIS_RESTART),
      ),
    "killed and frozen apis, workers and consumers and a Redis restart, with pulled and open attempts": (context) =>
      underOpenAttempts(context.rig, () =>
        inTurn(context, "kill -9 of an api", "an api frozen for 10 s", "kill -9 of a worker", REDIS_RESTART),
      ),
    "a killed poller and a Redis restart, while everything is paused": async (context) => {
      const set = (verb) => until(async () => (await context.rig.apis[0].send("POST", `/v1/${verb}`)).status === 200);
      await set("pause");
      const pausedAtMs = Date.now();
      const poller = context.victim("poller");
      await poller.process.stop("SIGKILL");
      await Promise.all([poller.start(), inTurn(context, REDIS_RESTART)]);
      const later = context.load.history.tasks.filter(({ runAtMs, change }) => runAtMs > pausedAtMs && !change);
      expect([later.length > 0, later.flatMap(({ deliveries }) => deliveries)]).toEqual([true, []]);
      await set("resume");
    },
  },
  proxied: {
    ...FAULTS.proxied,
    "replies lost on every link, with pulled and open attempts": (context) =>
      underOpenAttempts(context.rig, () => FAULTS.proxied["replies lost on every link, ten times"](context)),
  },
};

const only = (faults, pattern) => Object.fromEntries(Object.entries(faults).filter(([name]) => pattern.test(name)));

const ALL = {
  ...IN_MEMORY,
  // Kvrocks has no maxmemory. tests/disk fills its disk.
  plain: only(IN_MEMORY.plain, STORE === "disk" ? /^(?!Redis full)/ : /./),
  // With BELFRY_TEST_STORE=disk, the plain and the proxied rig put it through all the others too.
  disk: {
    "fifty kills of Kvrocks, which leave every id in one state": killsOfTheStore(50),
    ...only(IN_MEMORY.plain, /Redis frozen|in a queue with a rate/),
  },
  "sentinel on disk": FAULTS.sentinel,
  standalone: {
    async "a killed and a frozen process, and a Sentinel failover"(context) {
      await inTurn(context, "kill -9 of a worker", "a worker frozen for 10 s");
      await FAULTS.sentinel["a Sentinel failover, after kill -9 of the primary"](context);
    },
  },
};

/** The plain rig has most faults, and this parts them about evenly. */
export const isOfServices = (name: string) => /api|poller|worker|service|clocks/.test(name);

export const isOfKills = (name: string) => name.startsWith("fifty kills");

/** Lighter than the benchmark's, so that two rigs fit on two cores, even slow ones. Fewer partitions make larger batches. */
const LIGHT_LOAD = { perSecond: 100, changesPerSecond: 20 };
const PARTITIONS = 8;

/** Defines a test for each of a rig's faults whose name `isWanted`. They share the rig. */
export function testFaults(kind: keyof typeof ALL, isWanted = (_name: string) => true, load = LIGHT_LOAD) {
  let rig;
  afterAll(() => rig?.stop());

  test.each(Object.keys(ALL[kind]).filter(isWanted))(
    `on the ${kind} rig, every promise holds through %s`,
    async (name) => {
      rig ??= await startRig(kind, PARTITIONS);
      const options = { ...load, yields: true, ...(name === LIMITED && { limits }) };
      await runFault(rig, name, ALL[kind][name], options).catch(async (error) => {
        // A fault that failed half-way has left the rig broken.
        await rig.stop();
        rig = undefined;
        throw error;
      });
    },
  );
}
