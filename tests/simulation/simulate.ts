// One run, from its seed to its verdict.
import { hash } from "node:crypto";
import { DAY_MS, HOUR_MS } from "@belfry/shared/model";
import { range } from "@belfry/tests/until";
import { watchWaiters } from "./checks/after.ts";
import { watchBreakers } from "./checks/breaker.ts";
import { watchBundles } from "./checks/bundles.ts";
import { expectCountsToAgree, expectEachInOneSet } from "./checks/counts.ts";
import { expectLogsToAgree, watchEndpoints } from "./checks/endpoints.ts";
import { expectDueToEnd } from "./checks/ends.ts";
import { watchGroups } from "./checks/groups.ts";
import { watchHours } from "./checks/hours.ts";
import { isUnfinished, Ledger } from "./checks/ledger.ts";
import { expectNothingLeft } from "./checks/left-over.ts";
import { watchLimits } from "./checks/limits.ts";
import { watchTimes } from "./checks/never-early.ts";
import { watchLosses } from "./checks/nothing-lost.ts";
import { watchLateness } from "./checks/on-time.ts";
import { watchPriorities } from "./checks/priority.ts";
import { watchRepeats } from "./checks/repeats.ts";
import { watchSchedules } from "./checks/schedules.ts";
import { injectFaults } from "./faults/inject.ts";
import { stepClock } from "./faults/of-servers.ts";
import { EtcdServer } from "./stand-ins/etcd3.ts";
import { THEMES } from "./themes.ts";
import { call, mustCall } from "./workload/client.ts";
import { keepResuming, operate, pauseEverything, Queue } from "./workload/queues.ts";
import { runSchedule } from "./workload/schedules.ts";
import { Settings } from "./workload/settings.ts";
import { answerRequest, consume } from "./workload/targets.ts";
import { createBacklog, createSleepers, createTasks } from "./workload/tasks.ts";
import { Kafka } from "./world/kafka.ts";
import { RedisServer } from "./world/redis.ts";
import { Service } from "./world/services.ts";
import { pause, until, World, world } from "./world/world.ts";

/** A deleted queue's callback waits before each of its 20 attempts. */
const MOST_STEPS = 22;

async function install(): Promise<Queue[]> {
  const { pick, between, has } = world.random;
  world.installation = {
    partitions: pick([1, 1, 2, 3]),
    minReplicas: pick([1, undefined]),
    slots: has("few slots", 0.3) ? pick([4, 16]) : 8192,
    drainMs: pick([100, 2000]),
  };
  for (const role of has("standalone", 0.1) ? ["standalone"] : ["api", "poller", "worker"]) {
    for (const _ of range(has("two of each", 0.3) ? 2 : between(1, 2))) new Service(role);
    await until(() => world.services.every(({ readyAtMs }) => readyAtMs <= world.nowMs), 5000);
  }
  const queues = range(has("two queues", 0.35) ? 2 : 1).map((index) => new Queue(`q${index + 1}`));
  world.queues = new Map(queues.map((queue) => [queue.name, queue]));
  await Promise.all(queues.map((queue) => queue.create()));
  for (const queue of queues) for (const _ of range(queue.isPull ? between(1, 3) : 0)) void consume(queue);
  if (!queues[0].isPull && has("sleepers", 0.2)) await createSleepers(queues[0]);
  return queues;
}

async function beBusy(queues: Queue[]): Promise<void> {
  const { pick, between, has } = world.random;
  world.isBusy = true;
  await Promise.all([
    pause(between(2500, 5500) + (world.theme ? 1000 : 0)).then(() => (world.isBusy = false)),
    injectFaults(),
    createTasks(queues),
    has("a backlog", 0.1) && createBacklog(queues[0]),
    ...queues.map(operate),
    ...range(has("schedules", 0.35) ? between(1, 3) : 0).map(() => runSchedule(pick(queues))),
    has("pauses of everything", 0.25) && pauseEverything(),
  ]);
}

/** Steps the clock past every time that anything waits for. */
async function letYearsPass(): Promise<void> {
  const { ledger, redis } = world;
  const isScheduling = () => [...world.schedules.values()].some(({ endAt }) => endAt + 2000 > redis.clock.nowMs);
  for (let round = 0; ledger.where(isUnfinished).length > 0 || isScheduling(); round++) {
    if (round === MOST_STEPS) world.fail("stranded", "it never ends", ledger.where(isUnfinished)[0].key);
    const lastMs = Math.max(redis.clock.latestMs(0), ...ledger.where(isUnfinished).map(({ task }) => task.dueAtMs));
    await stepClock(Math.ceil(lastMs - redis.clock.nowMs) + HOUR_MS);
    await expectDueToEnd();
  }
}

async function clearOut(queues: Queue[]): Promise<void> {
  for (const { queue, id, group, key } of world.schedules.values()) {
    const named = { queue: queue.name, id, group };
    if (!(await until(async () => !(await call("getSchedule", named, key)).body.nextRunAt, 10_000)))
      world.fail("stranded", "it does not end", key);
    await call("deleteSchedule", named, key);
  }
  await expectDueToEnd();
  for (const queue of queues) {
    queue.isClearedOut = true;
    await queue.resuming;
    await expectLogsToAgree(queue);
    // So that no timer pauses a group again.
    await mustCall("patchQueue", { queue: queue.name, body: { perGroup: null } });
    for (const group of queue.groups.keys())
      for (const name of ["resetGroup", "resumeGroup"]) await mustCall(name, { queue: queue.name, group });
    await queue.inBulk("purgeTasks", { state: "dead" });
  }
  const deletes = world.random.has("deletes its queues");
  for (const queue of deletes ? queues : []) {
    queue.droppedAtMs ??= world.nowMs;
    await mustCall("deleteQueue", { queue: queue.name, query: { force: "true" } });
  }
  // Past any retention, and any timer that a cancelled task has asked for.
  void stepClock(400 * DAY_MS);
  await expectNothingLeft({ hasQueues: !deletes });
}

async function story(): Promise<void> {
  const lastChecks = [watchLosses(), watchSchedules()];
  for (const watch of [watchTimes, watchRepeats, watchLimits, watchBreakers, watchGroups, watchLateness]) watch();
  for (const watch of [watchPriorities, watchHours, watchWaiters, watchBundles, watchEndpoints]) watch();
  world.on("request", answerRequest);
  world.theme = world.random.chance(0.6) ? world.random.pick(THEMES) : undefined;
  if (world.theme) world.random.stress(world.theme.features);

  const queues = await install();
  await beBusy(queues);
  world.note("the faults are over");
  world.isCalm = true;
  for (const queue of queues) queue.resuming = keepResuming(queue);
  await expectDueToEnd();
  for (const queue of queues) await Promise.all([expectCountsToAgree(queue), expectEachInOneSet(queue)]);
  world.isAsleep = false;
  await letYearsPass();
  await clearOut(queues);
  for (const check of lastChecks) check();
}

export async function simulate(seed: number, realRedis) {
  await realRedis.client.flushall();
  new World(seed);
  Object.assign(world, {
    redis: new RedisServer(realRedis),
    kafka: new Kafka(),
    etcd: new EtcdServer(),
    ledger: new Ledger(),
  });
  Object.assign(world, { services: [], troubles: [], calls: new Set(), faults: 0, isAsleep: true });
  Object.assign(world, { subjects: new Map(), schedules: new Map(), everything: new Settings(), revisions: 0 });
  await world.run(story);
  const { history, failure, faults, nowMs, ledger, redis, random, installation } = world;
  const digest = hash("sha1", JSON.stringify([history, redis.calls])).slice(0, 16);
  const features = [...random.features].flatMap(([name, isOn]) => (isOn ? name : []));
  const figures = {
    faults,
    seconds: nowMs / 1000,
    tasks: ledger.lives.length,
    attempts: ledger.attempts.length,
    calls: redis.calls,
  };
  const store = failure && { nowMs: Math.floor(redis.clock.nowMs), entries: await realRedis.entries() };
  return { seed, digest, failure, figures, history, features, installation, store };
}
