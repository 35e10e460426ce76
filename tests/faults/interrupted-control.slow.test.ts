import { setTimeout as pause } from "node:timers/promises";
import { readQueue, saveQueue } from "@belfry/shared/store";
import { deploy } from "@belfry/tests/processes";
import { startReceiver } from "@belfry/tests/receiver";
import { openStore } from "@belfry/tests/store";
import { range, until } from "@belfry/tests/until";
import { afterAll, expect, inject, onTestFinished, test } from "vitest";

const belfry = await deploy("cluster", inject("servers"));
const receiver = await startReceiver();
afterAll(async () => {
  receiver.close();
  await belfry.stop();
});

test("a pause whose api died before it had told any partition is finished by a poller", async () => {
  const store = await openStore(belfry.env.BELFRY_REDIS_URL, {
    namespace: belfry.env.BELFRY_NAMESPACE,
    partitions: 64,
  });
  onTestFinished(() => store.redis.close());
  const [queue, target] = [belfry.api.queue("paused"), receiver.target()];
  await queue.configure({ target: { url: target.url } });
  const document = await readQueue(store, "paused");
  await saveQueue(store, "paused", document.version, { ...document, paused: true }, true);
  const keys = store.keys.partitions.map((partition) => store.keys.ofPartition(partition, "queue_copies"));
  const isPaused = async (key) => JSON.parse(await store.redis.command(key, "hget", key, "paused")).paused;
  await until(async () => (await Promise.all(keys.map(isPaused))).every(Boolean));
  await queue.createAll(range(200).map((id) => ({ id })));
  await queue.counted({ overdue: 200 });
  await queue.send("POST", "/resume");
  await queue.counted({ succeeded: 200 });
});

test("after 20 s with no poller, a schedule of every second has one catch-up run, and then its usual cadence", async () => {
  const [queue, target] = [belfry.api.queue("ticks"), receiver.target()];
  await queue.schedule("tick", { cron: "* * * * * *", target: { url: target.url } });
  await target.received(2);
  await belfry.services.find(({ role }) => role === "poller").stop();
  const { lastRunAt, runs } = (await queue.send("GET", "/schedules/tick")).body;
  await pause(20_000);
  const backAtMs = Date.now();
  await belfry.add("poller");
  const later = (await target.received(runs + 5))
    .map(({ headers }) => Date.parse(headers["belfry-run-at"]))
    .filter((ms) => ms > Date.parse(lastRunAt))
    .sort();
  expect(later[0]).toBeGreaterThan(backAtMs - 1000);
  await until(() =>
    target.deliveries
      .slice(-3)
      .every(
        ({ headers }, n, all) =>
          n === 0 || Date.parse(headers["belfry-run-at"]) - Date.parse(all[n - 1].headers["belfry-run-at"]) === 1000,
      ),
  );
});
