// Beside a fault run's own load: schedules, a queue well within its limits, and one that is always at them.
import { randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { startReceiver } from "@belfry/tests/receiver";
import { range } from "@belfry/tests/until";
import { requeuedIds } from "../../tests/faults/run.ts";

export const TIGHT = { rate: { limit: 20, per: "1s" }, concurrency: 3 };
const ROOMY = { rate: { limit: 500, per: "1s" }, concurrency: 100 };
const ANSWER_AFTER_MS = 100;
const ROOMY_PER_SECOND = 20;
const LONGEST_RUN_SECONDS = 120;

const most = (values) => Math.max(0, ...values);

export async function startBystanders(rig) {
  const receiver = await startReceiver();
  const atOnce = { now: 0, most: 0 };
  async function slowly() {
    atOnce.most = Math.max(atOnce.most, ++atOnce.now);
    await pause(ANSWER_AFTER_MS);
    atOnce.now--;
    return 200;
  }
  async function newQueue(settings, answer?) {
    const { url, deliveries } = receiver.target(answer);
    const queue = rig.apis[0].queue(`beside-${randomUUID().slice(0, 8)}`);
    await queue.configure({ target: { url }, ...settings });
    return { ...queue, deliveries };
  }
  const [recurring, roomy, tight] = await Promise.all([newQueue({}), newQueue(ROOMY), newQueue(TIGHT, slowly)]);
  const fromMs = Date.now() + 1000;
  const evenly = (perSecond) =>
    range(perSecond * LONGEST_RUN_SECONDS).map((n) => ({ runAt: fromMs + Math.floor((1000 * n) / perSecond) }));
  await roomy.createAll(evenly(ROOMY_PER_SECOND));
  await tight.createAll(evenly(2 * TIGHT.rate.limit));
  await Promise.all(range(8).map((n) => recurring.schedule(n, { cron: "* * * * * *", misfire: "all" })));

  function worstLatenessMs({ name, deliveries }, isInProgress) {
    const requeued = new Set(requeuedIds(rig, name));
    return most(deliveries.filter(({ id }) => requeued.has(id) === isInProgress).map(({ latenessMs }) => latenessMs));
  }

  /** Call it while all is well. */
  return async function stop() {
    const arrivals = [...tight.deliveries.map(({ atMs }) => atMs), Date.now()];
    if (Math.min(recurring.deliveries.length, roomy.deliveries.length, arrivals.length) < 16)
      throw new Error("Too little traffic beside the load.");
    const seen = {
      occurrenceMs: worstLatenessMs(recurring, false),
      roomyMs: worstLatenessMs(roomy, false),
      inProgressMs: most([recurring, roomy].map((queue) => worstLatenessMs(queue, true))),
      longestGapMs: most(arrivals.slice(1).map((atMs, n) => atMs - arrivals[n])),
      busiestSecond: most(
        tight.deliveries.map(
          (first, n, all) => all.slice(n, n + 100).filter(({ atMs }) => atMs < first.atMs + 1000).length,
        ),
      ),
      mostAtOnce: atOnce.most,
    };
    for (const queue of [recurring, roomy, tight]) await queue.send("DELETE", "?force=true");
    receiver.close();
    return seen;
  };
}
