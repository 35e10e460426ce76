import { fullId, groupOf } from "@belfry/shared/model";
import { FUTURE, members, openStore, PAST, put, SETS } from "@belfry/tests/store";
import fc from "fast-check";
import { afterAll, expect, inject, test } from "vitest";
import { claim } from "../ops/dispatch/claim.ts";
import { finish, heartbeat } from "../ops/dispatch/finish.ts";
import { start } from "../ops/dispatch/start.ts";
import { changeGroup, pauseGroup } from "../ops/groups/change-group.ts";
import { readGroup } from "../ops/groups/read-groups.ts";
import { copyQueue } from "../ops/queues/copy.ts";
import { cancelTasks, moveTasks, purgeTasks, redriveTasks } from "../ops/tasks/change.ts";
import { readTask } from "../ops/tasks/read.ts";
import { requeue, tendGroups } from "../ops/upkeep/upkeep.ts";

const store = await openStore(inject("servers").BELFRY_REDIS_URL);
afterAll(() => store.redis.close());

const GROUPS = ["x", "y"];
const IDS = [..."abcd"].map((id) => fullId(id, "x")).concat(fullId("a", "y"), fullId("b", "y"));
const TIMES = [PAST.runAtMs, PAST.runAtMs, PAST.runAtMs + 1, PAST.runAtMs + 2, FUTURE.runAtMs];
const HOUR_MS = 3_600_000;
const SETTINGS = [
  {},
  {},
  { concurrency: 2 },
  { concurrency: 3 },
  { ordered: false },
  { concurrency: 1, ordered: true },
  { rate: { limit: 1, per: "1h" } },
];
const VERDICTS = {
  succeeded: { kind: "succeeded" },
  // The store adds a millisecond.
  retryNow: { kind: "retry", waitMs: -1 },
  retryLater: { kind: "retry", waitMs: HOUR_MS },
  dead: { kind: "dead", reason: "exhausted" },
  released: undefined,
};

const [id, group, runAtMs, settings] = [IDS, GROUPS, TIMES, SETTINGS].map((all) => fc.constantFrom(...all));
const which = fc.nat(5);
const step = (weight, kind, fields) => ({ weight, arbitrary: fc.record({ kind: fc.constant(kind), ...fields }) });
const steps = fc.array(
  fc.oneof(
    step(8, "put", { id, runAtMs }),
    step(2, "move", { id, runAtMs }),
    step(2, "cancel", { id }),
    step(2, "redrive", { id }),
    step(1, "purge", { id }),
    step(3, "start", { id }),
    step(7, "startNext", { group }),
    step(7, "finish", { which, verdict: fc.constantFrom(...Object.keys(VERDICTS)), keepsSlot: fc.boolean() }),
    step(2, "lapse", { which }),
    step(1, "configure", { group, settings }),
    step(1, "configureQueue", { settings }),
    step(1, "pause", { group, isPaused: fc.constantFrom(true, false, false) }),
  ),
  { minLength: 40, maxLength: 80 },
);

/** What docs/guides/groups.md says, with no Redis in it. `attempts` has each id's open attempt, which may be a replaced task's. */
class Model {
  tasks = new Map();
  attempts = new Map();
  perGroup = {};
  groups = Object.fromEntries(GROUPS.map((name) => [name, { own: {}, isPaused: false, hasUsedRate: false }]));
  turns = 0;

  limitsOf(name) {
    const { own } = this.groups[name];
    const { concurrency = 1, ordered = true, rate } = { ...this.perGroup, ...own };
    return { concurrency, ordered: ordered && concurrency === 1, rate };
  }

  line(name) {
    const rank = (task) => (task.isInterrupted || task.hasStarted ? 0 : this.attempts.has(task.id) ? 2 : 1);
    return [...this.tasks.values()]
      .filter((task) => groupOf(task.id) === name && task.state === "scheduled")
      .sort((a, b) => rank(a) - rank(b) || a.dueAtMs - b.dueAtMs || a.turn - b.turn);
  }

  hasRoom(name) {
    const { isPaused, hasUsedRate } = this.groups[name];
    const running = [...this.attempts.keys()].filter((one) => groupOf(one) === name).length;
    return !isPaused && !hasUsedRate && running < this.limitsOf(name).concurrency;
  }

  /** The one task of a group that may start now. */
  startable(name) {
    const [first] = this.line(name);
    const isDue = first?.dueAtMs < Date.now() + HOUR_MS / 2;
    return this.hasRoom(name) && isDue && !this.attempts.has(first.id) ? first.id : undefined;
  }

  start(id, token) {
    Object.assign(this.tasks.get(id), { state: "running", hasStarted: true, isInterrupted: false });
    this.attempts.set(id, { id, token, task: this.tasks.get(id) });
    this.groups[groupOf(id)].hasUsedRate = Boolean(this.limitsOf(groupOf(id)).rate);
  }

  /** The task itself may have been replaced, and then nothing sees this. */
  end({ id, task }, fields) {
    this.attempts.delete(id);
    Object.assign(task, fields);
  }

  /** After every step. A retry goes back to its place once it comes up in a group that is no longer ordered. */
  settle() {
    for (const name of GROUPS) {
      const { ordered, rate } = this.limitsOf(name);
      if (!rate) this.groups[name].hasUsedRate = false;
      const holdsInVain = ([first]) => first?.hasStarted && !first.isInterrupted;
      while (!ordered && this.hasRoom(name) && holdsInVain(this.line(name))) this.line(name)[0].hasStarted = false;
    }
  }
}

const isUnfinished = (task) => task?.state === "scheduled" || task?.state === "running";
const seen = new Set();
let runs = 0;
let tokens = 0;

/** Each step is done to the store and to the model. */
async function startPlay() {
  const queue = { name: `q${runs++}`, version: 1, settings: {} };
  const shard = { queue: queue.name, partition: 0 };
  const model = new Model();
  const newToken = () => String(tokens++).padStart(8, "t");
  const read = (id) => readTask(store, { queue: queue.name, id });
  const attemptAt = (which) => [...model.attempts.values()][which % model.attempts.size];
  const keepsHold = (task) => task.hasStarted && model.limitsOf(groupOf(task.id)).ordered;
  await copyQueue(store, queue);

  const play = {
    async put({ id, runAtMs }) {
      await put(store, shard, id, { when: { runAtMs }, replaces: true, payload: newToken() });
      const old = model.tasks.get(id);
      const turn = isUnfinished(old) ? old.turn : model.turns++;
      model.tasks.set(id, { id, state: "scheduled", runAtMs, dueAtMs: runAtMs, turn, lapses: 0 });
      if (model.attempts.has(id)) seen.add("replaced while running");
    },
    async move({ id, runAtMs }) {
      const [{ outcome }] = await moveTasks(store, shard, [{ id, runAtMs }]);
      const task = model.tasks.get(id);
      if (outcome === "moved") Object.assign(task, { runAtMs, dueAtMs: runAtMs, hasStarted: keepsHold(task) });
      if (outcome === "moved" && task.hasStarted) seen.add("moved while first");
    },
    async cancel({ id }) {
      // A forced cancel of a running task only changes how its attempt ends.
      const task = model.tasks.get(id);
      await cancelTasks(store, shard, [{ id, force: task?.state === "scheduled" }]);
      if (task?.state === "scheduled") task.state = "cancelled";
    },
    async redrive({ id }) {
      const [{ outcome }] = await redriveTasks(store, shard, [{ id, delayMs: 0 }]);
      const task = model.tasks.get(id);
      if (outcome !== "redriven") return;
      Object.assign(task, { state: "scheduled", dueAtMs: task.runAtMs, hasStarted: false, lapses: 0 });
      seen.add("redriven");
    },
    async purge({ id }) {
      if (model.attempts.has(id)) return;
      if ((await purgeTasks(store, shard, [{ id }]))[0].outcome === "purged") model.tasks.delete(id);
    },
    async start({ id }) {
      const [task, token] = [await read(id), newToken()];
      if (!task) return;
      const { starts } = await start(store, shard, [{ id, version: task.version, dueAtMs: 0 }], token, {
        leaseMs: HOUR_MS,
      });
      expect(starts[0].kind === "started", `whether ${id} starts`).toBe(model.startable(groupOf(id)) === id);
      if (starts[0].kind === "started") model.start(id, token);
      if (model.attempts.size > 2) seen.add("several at once");
    },
    startNext: ({ group }) => model.line(group)[0] && play.start(model.line(group)[0]),
    async finish({ which, verdict, keepsSlot }) {
      const [attempt, nextToken] = [attemptAt(which), newToken()];
      if (!attempt) return;
      const { id, token, task } = attempt;
      const ended = VERDICTS[verdict] && { verdict: VERDICTS[verdict], attempt: { startedAtMs: 1, durationMs: 1 } };
      const result = { id, token, ended, takesNext: which % 2 === 0, slotFor: keepsSlot ? "" : undefined };
      const send = async () =>
        (await finish(store, shard, [result], { nextToken, leaseMs: HOUR_MS })).finished[0].successor;
      const successor = await send();
      if (which % 3 === 0) expect((await send())?.id, "the answer to a repeat").toBe(successor?.id);
      const isReplaced = model.tasks.get(id) !== task;
      const state = verdict === "succeeded" || verdict === "dead" ? verdict : "scheduled";
      const dueAtMs = verdict.startsWith("retry") ? (await read(id)).dueAtMs : task.dueAtMs;
      model.end(attempt, { state, dueAtMs, hasStarted: keepsHold(task) });
      model.settle();
      expect(successor?.id, "the successor").toBe(keepsSlot && !isReplaced ? model.startable(groupOf(id)) : undefined);
      if (successor) model.start(successor.id, nextToken);
      if (successor) seen.add("successor");
    },
    async lapse({ which }) {
      const attempt = attemptAt(which);
      // From the third in a row the wait is random.
      if (!attempt || attempt.task.lapses === 2) return;
      await heartbeat(
        store,
        shard,
        [attempt].map(({ id, token }) => ({ id, token })),
        -1,
      );
      await requeue(store, shard, {});
      model.end(attempt, { state: "scheduled", isInterrupted: true, lapses: attempt.task.lapses + 1 });
      const replacement = model.tasks.get(attempt.id);
      if (replacement !== attempt.task) replacement.hasStarted = false;
      seen.add("lapsed");
    },
    async configure({ group, settings }) {
      await changeGroup(store, queue, { name: group }, { settings });
      model.groups[group].own = settings;
    },
    async configureQueue({ settings }) {
      await copyQueue(store, Object.assign(queue, { version: queue.version + 1, settings: { perGroup: settings } }));
      await tendGroups(store, shard, { regroup: true });
      model.perGroup = settings;
    },
    async pause({ group, isPaused }) {
      await pauseGroup(store, queue, group, isPaused);
      model.groups[group].isPaused = isPaused;
    },
  };

  /** No group is stuck: the poller offers exactly the tasks that the model would start. */
  async function take(step) {
    await play[step.kind](step);
    model.settle();
    const { refs } = await claim(store, shard, { republish: true });
    expect(refs.map(({ id }) => id).sort(), "what is offered").toEqual(
      GROUPS.flatMap((name) => model.startable(name) ?? []),
    );
    const sets = await Promise.all([...SETS, "lined_up"].map((name) => members(store, shard, name)));
    expect(sets.flat().sort(), "each id in one set").toEqual([...model.tasks.keys()].sort());
    for (const name of GROUPS) {
      const unfinished = [...model.tasks.values()].filter((task) => groupOf(task.id) === name && isUnfinished(task));
      const group = await readGroup(store, queue, name);
      expect([group.unfinished, group.nextId]).toEqual([unfinished.length, model.line(name)[0]?.id]);
    }
  }
  return { take, model, shard };
}

async function playAll(all) {
  const { take, model, shard } = await startPlay();
  for (const step of all) await take(step);

  await take({ kind: "configureQueue", settings: {} });
  for (const group of GROUPS) {
    await take({ kind: "configure", group, settings: {} });
    await take({ kind: "pause", group, isPaused: false });
  }
  for (let left = 2 * IDS.length; left > 0; left--) {
    const next = GROUPS.map((name) => model.line(name)[0]).find(Boolean);
    if (model.attempts.size > 0) await take({ kind: "finish", which: 0, verdict: "succeeded" });
    else if (!next) break;
    else if (model.startable(groupOf(next.id))) await take({ kind: "start", id: next.id });
    else await take({ kind: "cancel", id: next.id });
  }
  expect([...model.tasks.values()].filter(isUnfinished)).toEqual([]);
  const keys = ["groups", "lines", "lined_up"].map((name) => store.keys.ofShard(shard, name));
  expect(await store.redis.command(keys[0], "exists", ...keys)).toBe(0);
}

test("groups agree with a model under any order of requests and settings, and none is left stuck", async () => {
  await fc.assert(fc.asyncProperty(steps, playAll), { seed: 20_310_305, numRuns: 80 });
  const rare = ["replaced while running", "moved while first", "redriven", "several at once", "successor", "lapsed"];
  expect([...seen].sort()).toEqual(rare.sort());
});
