// Groups, as a receiver sees them, with `appendfsync everysec`. An argument picks parts: "peer", "rate", "neighbours" or "memory".
import { sleep } from "@belfry/shared/platform";
import { range, until } from "@belfry/tests/until";
import { startBelfry } from "./support/belfry.ts";
import { figure, median, percent, printTable, withSpread } from "./support/figures.ts";
import { drain, inGroups, steady, store } from "./support/loads.ts";
import { startPeer } from "./support/peers.ts";
import { startCounter } from "./support/receiver.ts";
import { describeLateness } from "./support/report.ts";

const MILLION = 1_000_000;
const rows = [];
const note = (...row) => console.error(rows[rows.push(row) - 1].join(" | "));

const isInOrder = (times) => times.every((atMs, n) => n === 0 || times[n - 1] <= atMs);

async function againstGroupMq() {
  const systems = {
    // GroupMQ keeps no finished jobs either.
    async Belfry(url) {
      const belfry = await startBelfry("cluster", "everysec", url);
      return { ...belfry, ...(await belfry.queue("unkept", { retention: "0s" })) };
    },
    GroupMQ: (url) => startPeer("groupmq", "everysec", url),
  };
  const loads = { "1,000 groups": [1000, 100_000], "One group": [1, 20_000] };
  const rates = {};
  for (const _ of range(3)) {
    for (const [name, start] of Object.entries(systems)) {
      const counter = await startCounter();
      const system = await start(counter.url);
      await drain(system, counter, 1000, 20_000);
      for (const [load, [groups, count]] of Object.entries(loads)) {
        const { perSecond, byGroup } = await drain(system, counter, groups, count);
        if (name === "Belfry" && !byGroup.every(isInOrder)) throw new Error("A group was out of order.");
        rates[load + name] = [...(rates[load + name] ?? []), perSecond];
        console.error(`${name}, ${load}: ${figure(perSecond)}`);
      }
      await system.stop();
      counter.close();
    }
  }
  for (const load of Object.keys(loads)) {
    const [ours, theirs] = Object.keys(systems).map((name) => rates[load + name]);
    const ratio = figure(median(ours) / median(theirs));
    note(`${load}, delivered a second`, `${withSpread(ours)}, ${ratio} times GroupMQ's ${withSpread(theirs)}`);
  }
}

async function atTheirRate(belfry, counter) {
  const [groups, limit] = [1000, 5];
  await drain(belfry, counter, groups, 20_000);
  const paced = await belfry.queue("paced", { perGroup: { rate: { limit, per: "1s" } } });
  const { byGroup, perSecond } = await drain(paced, counter, groups, groups * 150);
  const spans = byGroup.flatMap((times) => times.slice(limit).map((atMs, n) => atMs - times[n]));
  note(
    "A rate of 5 a second for each of 1,000 groups",
    `${percent(perSecond / (groups * limit))} of what is allowed; ${spans.filter((ms) => ms < 1000).length} seconds held 6; the closest 6 were ${Math.floor(spans.reduce((a, b) => Math.min(a, b)))} ms apart`,
  );
}

async function besideOneGroup(belfry, counter) {
  const queue = belfry.api.queue("bench");
  // So many that some are in the busy group's partition.
  const others = async () =>
    describeLateness(await steady(inGroups(belfry.add, 500), counter, { seconds: 20, perSecond: 200 }));
  await drain(belfry, counter, 1000, 20_000);
  await queue.create({
    group: "stuck-0",
    target: { url: "http://127.0.0.1:1/" },
    retry: { maxAttempts: 10_000, initialDelay: "10ms", maxDelay: "10ms" },
  });
  const behind = counter.expect(MILLION / 10);
  await store(inGroups(belfry.add, 1, "stuck"), behind, Date.now);
  note("Other groups, beside one whose first task keeps failing", await others());
  if (behind.arrived > 0) throw new Error("A task passed the one that keeps failing.");

  const backlog = counter.expect(MILLION);
  await queue.send("POST", "/groups/busy-0/pause");
  await store(inGroups(belfry.add, 1, "busy"), backlog, Date.now);
  await queue.send("POST", "/groups/busy-0/resume");
  note("Beside one with a million due", `${await others()}; it delivered ${figure(backlog.arrived)} meanwhile`);
  await queue.send("PUT", "/groups/busy-0", { concurrency: 100 });
  const before = backlog.arrived;
  note("The same, with a concurrency of 100", `${await others()}; it delivered ${figure(backlog.arrived - before)}`);
}

async function memory(belfry, counter) {
  const keysOf = async (queue) => belfry.redis.client.keys(`*q:${queue}/*`);
  async function bytesEach(name, withGroups) {
    const { add } = await belfry.queue(name);
    const before = await belfry.redis.usedBytes();
    await store(
      withGroups(add),
      { from: 100 * MILLION, count: MILLION },
      (n) => Date.now() + 86_400_000 + ((n * 7919) % MILLION),
    );
    // Redis finishes growing its tables in the background.
    await sleep(3000);
    return ((await belfry.redis.usedBytes()) - before) / MILLION;
  }
  const plain = await bytesEach("plain", (add) => add);
  const grouped = await bytesEach("named", (add) => inGroups(add, MILLION));
  note(
    "A million groups of one task",
    `${figure(grouped)} bytes each, ${figure(grouped / plain)} times a plain task's ${figure(plain)}`,
  );

  const brief = await belfry.queue("brief", { retention: "0s", perGroup: { rate: { limit: 1, per: "2s" } } });
  await drain(brief, counter, 1000, 2000);
  const emptyAtMs = Date.now();
  await until(async () => (await keysOf("brief")).length === 0);
  note(
    "1,000 groups with a rate of one in 2 s, and no retention",
    `no key left ${figure((Date.now() - emptyAtMs) / 1000)} s after the last delivery`,
  );
}

const onOneBelfry = (measure) => async () => {
  const counter = await startCounter();
  const belfry = await startBelfry("cluster", "everysec", counter.url);
  await measure(belfry, counter);
  await belfry.stop();
  counter.close();
};

const PARTS = {
  peer: againstGroupMq,
  rate: onOneBelfry(atTheirRate),
  neighbours: onOneBelfry(besideOneGroup),
  memory: onOneBelfry(memory),
};
for (const [name, run] of Object.entries(PARTS)) if (new RegExp(process.argv[2] ?? "").test(name)) await run();
printTable(["case", "result"], rows);
