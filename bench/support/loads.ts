// The loads that every system gets. A system is `add(tasks)`, for up to 1,000 of `{ id, runAtMs }`.
import { sleep } from "@belfry/shared/platform";
import { range } from "@belfry/tests/until";
import { percentile } from "./figures.ts";
import { idOf, nowMs } from "./receiver.ts";

/** 100 bytes as JSON. */
export const PAYLOAD = { text: "x".repeat(89) };

const DAY_MS = 86_400_000;
const tomorrowMs = Date.now() + DAY_MS;

/** Scattered over a year from tomorrow, and not in order, as real tasks come. */
export const inAYear = (n: number) => tomorrowMs + ((n * 2_654_435_761) % (365 * DAY_MS));

const BATCH = 1000;
const BATCHES_AT_ONCE = 4;

/** Stores `count` tasks, numbered from `from`, and answers how many went in a second. */
export async function store(add, { from, count }, runAtOf: (n: number) => number) {
  const beganAtMs = nowMs();
  let next = 0;
  async function send() {
    while (next < count) {
      const first = next;
      next += BATCH;
      await add(range(Math.min(BATCH, count - first)).map((n) => task(from + first + n, runAtOf(first + n))));
    }
  }
  await Promise.all(range(BATCHES_AT_ONCE).map(send));
  return (1000 * count) / (nowMs() - beganAtMs);
}

const task = (number, runAtMs) => ({ id: idOf(number), runAtMs });

/** Delivers some tasks unmeasured, so that no system is measured while it compiles. Answers a cautious rate of intake. */
export async function warmUp(add, counter, count = 20_000) {
  const tally = counter.expect(count);
  const perSecond = await store(add, tally, Date.now);
  await tally.allArrived();
  return perSecond;
}

/** Tasks that are all due at one instant, which comes after the last is stored. `atInstant` runs just before it. */
export async function burst(add, counter, count, intakeAtLeast, atInstant = (_tally) => undefined) {
  const tally = counter.expect(count);
  const dueAtMs = 1000 * Math.ceil(Date.now() / 1000 + 2 + (1.25 * count) / intakeAtLeast);
  const intake = await store(add, tally, () => dueAtMs);
  if (Date.now() > dueAtMs - 500) throw new Error("The tasks came due while they were still being stored.");
  await sleep(dueAtMs - 500 - Date.now());
  const beside = atInstant(tally);
  await tally.allArrived();
  const { early } = latenessOf(tally, () => dueAtMs);
  return { intake, perSecond: (1000 * count) / (tally.lastAtMs - dueAtMs), early, beside: await beside };
}

/** Tasks that come due evenly, all stored beforehand. */
export async function steady(add, counter, { seconds = 10, perSecond = 1000, leadMs = 1500 } = {}) {
  const tally = counter.expect(seconds * perSecond);
  const fromMs = Date.now() + leadMs;
  const runAtOf = (n) => fromMs + Math.floor((n * 1000) / perSecond);
  await store(add, tally, runAtOf);
  await tally.allArrived();
  return latenessOf(tally, runAtOf);
}

/** One task at a time, each for now: from before its request until it arrives. */
export async function forNow(addOne, counter, count = 100) {
  const tally = counter.expect(count);
  const sentAtMs = [];
  for (const n of range(count)) {
    const arrived = new Promise((resolve) => Object.assign(tally, { onArrival: resolve }));
    sentAtMs.push(nowMs());
    await Promise.all([addOne({ id: idOf(tally.from + n) }), Promise.race([arrived, tally.allArrived(60_000)])]);
    // Uneven, so that requests fall into step with no system's polling.
    await sleep(10 + ((n * 7) % 23));
  }
  return latenessOf(tally, (n) => sentAtMs[n]);
}

export function latenessOf(tally, runAtOf, until = tally.count) {
  const all = tally.arrivedAtMs.subarray(0, until).map((atMs, n) => atMs - runAtOf(n));
  const [p50, p99, worst] = [0.5, 0.99, 1].map((share) => percentile(all, share));
  return { p50, p99, worst, early: all.filter((ms) => ms < 0).length, all };
}

/** Task n goes into group n modulo `count`. */
export const inGroups =
  (add, count, prefix = "customer") =>
  (tasks) =>
    add(tasks.map((task) => ({ ...task, group: `${prefix}-${Number(task.id.slice(5)) % count}` })));

/** Fills a paused queue in order, and lets it go. Answers when each task arrived, group by group. */
export async function drain(system, counter, groups, count) {
  const tally = counter.expect(count);
  await system.pause();
  for (let from = 0; from < count; from += 1000)
    await store(inGroups(system.add, groups), { from: tally.from + from, count: 1000 }, () => undefined);
  await system.resume();
  await tally.allArrived();
  const byGroup = range(groups).map((group) => range(count / groups).map((n) => tally.arrivedAtMs[n * groups + group]));
  return { byGroup, perSecond: (1000 * count) / (tally.lastAtMs - Math.min(...byGroup.map(([atMs]) => atMs))) };
}
