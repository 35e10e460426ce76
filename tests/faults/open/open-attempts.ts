import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { range, until } from "@belfry/tests/until";
import { draw } from "../random.ts";
import { startConsumers } from "./consumers.ts";
import { startHolder } from "./holder.ts";
import { checkLeases, leasesOf } from "./leases.ts";

const LEASE_MS = 2000;
const TICK_MS = 500;
const GROUPS = 16;

/** Some fail once, some snooze, and some take longer than a lease. */
function newTask(number: number) {
  const [id, luck, runAtMs] = [String(number), draw("open", number), Date.now() + 1000];
  const payload = {
    failures: luck < 0.05 ? 1 : 0,
    notBeforeMs: luck > 0.05 && luck < 0.1 ? runAtMs + 1000 : 0,
    workMs: luck > 0.9 ? 1.5 * LEASE_MS : 50,
  };
  const group = number % 7 === 0 ? `g${number % GROUPS}` : undefined;
  return { id, group, runAtMs, failures: payload.failures, payload, final: undefined };
}

/** Fills a new queue at a steady rate. `finish` lets it drain, and answers its tasks. */
async function feed(apis, name: string, settings, perSecond: number) {
  const tasks = [];
  let [turn, isOver] = [0, false];
  const queue = () => apis[turn++ % apis.length].queue(name);
  const retry = { maxAttempts: 5, initialDelay: "100ms", maxDelay: "500ms" };
  assert.equal((await queue().configure({ ...settings, retry, lease: `${LEASE_MS}ms` })).status, 201);

  // One batch at a time, so that a group's tasks are stored in their order.
  async function fill() {
    for (; !isOver; await pause(TICK_MS)) {
      const batch = range((perSecond * TICK_MS) / 1000).map((n) => newTask(tasks.length + n));
      const given = batch.map(({ id, group, runAtMs, payload }) => ({ id, group, runAt: runAtMs, payload }));
      tasks.push(...batch);
      await until(
        () =>
          queue()
            .createAll(given)
            .then(() => true),
        120_000,
      );
    }
  }
  const filling = fill();
  const stop = () => {
    isOver = true;
    return filling;
  };
  return {
    stop,
    async finish() {
      await stop();
      // What never ends is the checker's to report.
      await queue()
        .counted({ succeeded: tasks.length }, 120_000)
        .catch(() => undefined);
      for (const { id, state, attempts, result } of await queue().list("limit=1000"))
        tasks[id].final = { state, attempts, result };
      return tasks;
    },
  };
}

function judge(tasks, events) {
  const leases = leasesOf(events);
  const violations = checkLeases(tasks, leases);
  const examples = violations
    .slice(0, 3)
    .map(({ broken, id }) => JSON.stringify([broken, tasks[id], leases.filter((lease) => lease.id === id)]));
  assert.equal(violations.length, 0, `${violations.length} broken promises of open attempts:\n${examples.join("\n")}`);
  return {
    tasks: tasks.length,
    abandoned: leases.filter(({ reportedAtMs }) => !reportedAtMs).length,
    lostReplies: leases.filter(({ isLost }) => isLost).length,
  };
}

/**
 * Runs `faults` under pulled and pushed open attempts, whose holders die, freeze and lose replies. It fails if a task is
 * lost or early, has two live leases, or uses an attempt that its holder did not fail.
 */
export async function underOpenAttempts({ apis }, faults) {
  const name = randomUUID().slice(0, 8);
  const holder = await startHolder(apis, LEASE_MS);
  const pulled = await feed(apis, `pulled-${name}`, { pull: true }, 40);
  const pushed = await feed(apis, `pushed-${name}`, { target: { url: holder.url } }, 20);
  const consumers = await startConsumers(apis, `pulled-${name}`, LEASE_MS);
  try {
    await faults();
    await until(() => consumers.harms.frozen > 0 && consumers.events().some(({ isLost }) => isLost), 120_000);
    await consumers.calm();
    const [pulledTasks, pushedTasks] = await Promise.all([pulled.finish(), pushed.finish()]);
    const figures = { pulled: judge(pulledTasks, consumers.events()), pushed: judge(pushedTasks, holder.events()) };
    assert.ok(figures.pushed.abandoned > 0, "No pushed attempt was abandoned.");
    return { ...figures, ...consumers.harms };
  } finally {
    holder.stop();
    await Promise.allSettled([pulled.stop(), pushed.stop(), consumers.stop()]);
  }
}
