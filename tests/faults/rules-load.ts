import { randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { Belfry } from "@belfry/client";
import { startReceiver } from "@belfry/tests/receiver";
import { range, until } from "@belfry/tests/until";

const ALL_DAY = { from: "00:00", to: "24:00", timezone: "Europe/Berlin" };

/**
 * A thin load beside the main one, in a queue that bundles. Each round has members with priorities and hours, some for a
 * customer's endpoint, and a task that waits for them. `finish` throws unless each kept its promises.
 */
export async function startRulesLoad(apis) {
  const [receiver, name, stop] = [await startReceiver(), `rules-${randomUUID().slice(0, 8)}`, new AbortController()];
  const [usual, customers, stored] = [receiver.target(), receiver.target(), []];
  const queues = apis.map(({ url }) =>
    new Belfry({ url, signal: stop.signal, timeoutMs: 6000, retries: 0 }).queue(name),
  );
  await until(async () => {
    await queues[0].put({ target: { url: usual.url }, bundle: { max: 4 }, allowedTargets: ["127.0.0.1"] });
    return queues[0].groups.put("customer", { target: { url: customers.url } });
  });

  async function round(number: number): Promise<void> {
    const [tag, runAt] = [`round-${number}`, Date.now() + 300];
    const members = range(5).map((n) => ({ priority: n + 1, hours: ALL_DAY, group: n % 2 ? "customer" : undefined }));
    const tasks = [...members.map((one) => ({ ...one, tags: [tag] })), { after: { tag } }].map((task, n) => {
      return { ...task, id: `${number}-${n}`, runAt };
    });
    const results = await queues[number % queues.length].tasks.createMany(tasks).catch((error) => error.results ?? []);
    stored.push(tasks.filter((_, index) => results[index]?.status === 201));
  }

  let isOver = false;
  const sending = (async () => {
    for (let number = 0; !isOver; number++) await Promise.all([round(number), pause(1000)]);
  })();

  /** Says when a task first came to its own target. A search for each would hold up the main load's receiver. */
  function firstArrivals(): (task) => number {
    const [ofUsual, ofCustomers] = [usual, customers].map(({ deliveries }) => {
      const idsIn = (body) => body.match(/(?<="id":")[^"]*/g) ?? [];
      return new Map(deliveries.toReversed().flatMap(({ body, atMs }) => idsIn(body).map((id) => [id, atMs])));
    });
    return ({ id, group }) => (group ? ofCustomers : ofUsual).get(id);
  }

  return {
    async finish(): Promise<void> {
      isOver = true;
      await sending;
      await until(() => stored.flat().every(firstArrivals()), 120_000).catch(() => undefined);
      const firstArrival = firstArrivals();
      const isWrong = (task, its) =>
        !firstArrival(task) || firstArrival(task) < Math.max(task.runAt, ...(task.after ? its.map(firstArrival) : []));
      const wrong = stored.flatMap((its) => its.filter((task) => isWrong(task, its)));
      if (wrong.length > 0)
        throw new Error(`These never came to their target, or came early: ${JSON.stringify(wrong)}`);
      if (!stored.some((its) => its.length === 6)) throw new Error("No round of the load with rules was stored.");
    },
    close(): void {
      isOver = true;
      stop.abort();
      receiver.close();
    },
  };
}
