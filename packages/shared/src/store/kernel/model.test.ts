import { FUTURE, members, openStore, PAST, put, SETS } from "@belfry/tests/store";
import fc from "fast-check";
import { afterAll, expect, inject, test } from "vitest";
import { claim } from "../ops/dispatch/claim.ts";
import { finish, heartbeat } from "../ops/dispatch/finish.ts";
import { start } from "../ops/dispatch/start.ts";
import { cancelTasks, moveTasks, purgeTasks, redriveTasks } from "../ops/tasks/change.ts";
import { readTask } from "../ops/tasks/read.ts";
import { requeue } from "../ops/upkeep/upkeep.ts";

const store = await openStore(inject("servers").BELFRY_REDIS_URL);
afterAll(() => store.redis.close());

const IDS = ["a", "b"];
const HOUR_MS = 3_600_000;
const CONTENTS = [
  { payload: "1", tags: [] },
  { payload: "2", tags: ["x", "y"] },
  { payload: `"${"large".repeat(300)}"`, tags: ["y"] },
];
const VERDICTS = {
  succeeded: { kind: "succeeded" },
  retry: { kind: "retry", waitMs: HOUR_MS },
  dead: { kind: "dead", reason: "exhausted" },
  released: undefined,
};

const id = fc.constantFrom(...IDS);
const isDue = fc.constantFrom(true, true, true, false);
/** Which of the refs or tokens seen so far, counting back. Old ones stand for late and repeated messages. */
const age = fc.constantFrom(0, 0, 0, 0, 1, 2);
const step = (weight, kind, fields = {}) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), id, ...fields }),
});
const steps = fc.array(
  fc.oneof(
    step(3, "create", { isDue, content: fc.nat(2), replaces: fc.constant(false) }),
    step(2, "create", { isDue, content: fc.nat(2), replaces: fc.constant(true) }),
    step(1, "move", { isDue }),
    step(2, "cancel", { force: fc.boolean() }),
    step(1, "redrive"),
    step(1, "purge"),
    step(5, "claim"),
    step(7, "start", { age }),
    step(4, "finish", { age, verdict: fc.constantFrom(...Object.keys(VERDICTS)) }),
    step(1, "heartbeat", { age }),
    step(2, "lapse"),
  ),
  { minLength: 30, maxLength: 70 },
);

/** What the promises say of one queue, with no Redis in it. `attempt` and `replaced` hold tokens. */
class Model {
  tasks = new Map();
  #versions = 0;

  #change(task, fields) {
    Object.assign(task, fields, { version: this.#versions++ });
  }

  create({ id, isDue, content, replaces }) {
    const old = this.tasks.get(id);
    const taken = old && old.state !== "cancelled";
    const same = taken && old.content === content && old.askedDue === isDue;
    if (taken && !replaces) return same ? "duplicate" : "id-in-use";
    if (same && !old.cancelAsked && old.runAtDue === isDue) return "unchanged";
    const task = { state: "scheduled", content, isDue, askedDue: isDue, runAtDue: isDue, attempts: 0, lapses: 0 };
    this.#change(task, { replaced: old?.attempt ?? old?.replaced, blocked: old?.state === "running" || old?.blocked });
    this.tasks.set(id, task);
    return old && replaces ? (["scheduled", "running"].includes(old.state) ? "replaced" : "revived") : "created";
  }

  move(task, { isDue }) {
    if (task.attempt) return "running";
    if (task.state !== "scheduled") return "finished";
    this.#change(task, { isDue, runAtDue: isDue });
    return "moved";
  }

  cancel(task, { force }) {
    const busy = task.attempt || task.blocked;
    if (task.state === "cancelled") return busy ? (force ? "cancelling" : "running") : "already-cancelled";
    if (task.state !== "scheduled" && task.state !== "running") return "finished";
    if (busy && !force) return "running";
    if (!busy) task.replaced = undefined;
    this.#change(task, task.state === "running" ? { cancelAsked: true } : { state: "cancelled", attempt: undefined });
    return busy ? "cancelling" : "cancelled";
  }

  redrive(task) {
    if (task.state === "scheduled" || task.state === "running") return task.state;
    if (task.state !== "dead") return "finished";
    this.#change(task, { state: "scheduled", attempts: 0, lapses: 0, isDue: true });
    return "redriven";
  }

  purge(task, { id }) {
    if (task.state === "scheduled" || task.state === "running") return "version-differs";
    this.tasks.delete(id);
    return "purged";
  }

  start(task, version, token) {
    if (task?.state !== "scheduled" || task.version !== version) return "dropped";
    if (!task.isDue || task.blocked) return "early";
    Object.assign(task, { state: "running", attempt: token, replaced: undefined });
    return "started";
  }

  finish(task, token, verdict) {
    if (task?.replaced === token) Object.assign(task, { replaced: undefined, blocked: false });
    if (task?.attempt !== token) return;
    if (verdict !== "released") Object.assign(task, { attempts: task.attempts + 1, lapses: 0 });
    const failed = task.cancelAsked ? "cancelled" : verdict === "dead" ? "dead" : "scheduled";
    Object.assign(task, { state: verdict === "succeeded" ? verdict : failed, attempt: undefined, cancelAsked: false });
    if (verdict === "retry") task.isDue = false;
  }

  heartbeat(task, token) {
    if (task?.replaced === token) task.blocked = true;
    else if (task?.attempt === token) task.state = "running";
    else return "lost";
    return "held";
  }

  lapse(task) {
    task.blocked = false;
    if (task.state !== "running") return;
    task.lapses++;
    Object.assign(
      task,
      task.cancelAsked ? { state: "cancelled", attempt: undefined, cancelAsked: false } : { state: "scheduled" },
    );
  }
}

let runs = 0;
const seen = new Map();

async function play(all) {
  const shard = { queue: `q${runs++}`, partition: 0 };
  const model = new Model();
  const refs = { a: [], b: [] };
  const tokens = { a: [], b: [] };
  const requests = { move: moveTasks, cancel: cancelTasks, redrive: redriveTasks, purge: purgeTasks };

  for (const [n, step] of all.entries()) {
    const { kind, id } = step;
    const task = model.tasks.get(id);
    const when = step.isDue ? PAST : FUTURE;
    const token = tokens[id].at(-1 - step.age);
    const agree = (real, modelled) => {
      expect(real, `step ${n}`).toBe(modelled);
      seen.set(`${kind} ${real}`, true);
    };

    if (kind === "create") {
      agree(
        (await put(store, shard, id, { when, replaces: step.replaces, ...CONTENTS[step.content] })).outcome,
        model.create(step),
      );
    } else if (requests[kind]) {
      const [{ outcome }] = await requests[kind](store, shard, [{ id, ...when, force: step.force, delayMs: 0 }]);
      agree(outcome, task ? model[kind](task, step) : "missing");
    } else if (kind === "claim") {
      const claimed = (await claim(store, shard, { republish: true })).refs;
      const due = IDS.filter(
        (one) =>
          model.tasks.get(one)?.state === "scheduled" && model.tasks.get(one).isDue && !model.tasks.get(one).blocked,
      );
      expect(claimed.map((ref) => ref.id).sort(), `step ${n}`).toEqual(due);
      for (const ref of claimed) refs[ref.id].push({ ref, version: model.tasks.get(ref.id).version });
    } else if (kind === "start" && refs[id].at(-1 - step.age)) {
      const { ref, version } = refs[id].at(-1 - step.age);
      const fresh = String(n).padStart(8, "t");
      const { starts } = await start(store, shard, [ref], fresh, { leaseMs: HOUR_MS });
      agree(starts[0].kind, model.start(task, version, fresh));
      if (starts[0].kind === "started") tokens[id].push(fresh);
    } else if (kind === "finish" && token) {
      const verdict = VERDICTS[step.verdict];
      await finish(store, shard, [
        { id, token, ended: verdict && { verdict, attempt: { startedAtMs: 1, durationMs: 1 } } },
      ]);
      model.finish(task, token, step.verdict);
    } else if (kind === "heartbeat" && token) {
      agree((await heartbeat(store, shard, [{ id, token }], HOUR_MS))[0], model.heartbeat(task, token));
    } else if (kind === "lapse" && (task?.state === "running" || task?.blocked) && task.lapses < 2) {
      // From the third in a row the wait is random, which requeue.test.ts covers.
      await heartbeat(store, shard, [{ id, token: task.attempt ?? task.replaced }], -1);
      await requeue(store, shard, {});
      model.lapse(task);
      seen.set("lapse", true);
    }
    await expectSame(shard, model, `after step ${n}`);
  }
}

async function expectSame(shard, model, when) {
  const [fields, tagEntries, ...sets] = await Promise.all(
    ["records", "tags", ...SETS].map((name) => members(store, shard, name)),
  );
  for (const id of IDS) {
    const [real, task] = [await readTask(store, { queue: shard.queue, id }), model.tasks.get(id)];
    const content = task && CONTENTS[task.content];
    const dropped = task?.state === "succeeded" && task.content === 2;
    expect(
      {
        task: real && [real.state, real.attemptsEnded, real.inAttempt, String(real.payload)],
        sets: SETS.filter((_, index) => sets[index].includes(id)).map((name) =>
          name.replace(/^(due|claimed)$/, "scheduled"),
        ),
        tags: tagEntries
          .filter((entry) => entry.endsWith(`\0${shard.queue}\0${id}`))
          .map((entry) => entry.split("\0")[0]),
        payloadField: fields.includes(`\0${id}`),
      },
      `${id} ${when}`,
    ).toEqual({
      task: task && [task.state, task.attempts, task.attempt !== undefined, dropped ? "" : content.payload],
      sets: task ? [task.state] : [],
      tags: content?.tags ?? [],
      payloadField: task?.content === 2 && !dropped,
    });
  }
}

test("the scripts agree with a model under any order of requests, and an id is always in exactly one state set", async () => {
  await fc.assert(fc.asyncProperty(steps, play), { seed: 20_310_304, numRuns: 250 });
  const rare = [
    "create unchanged",
    "cancel cancelling",
    "move running",
    "redrive redriven",
    "start early",
    "heartbeat held",
    "lapse",
  ];
  expect([...seen.keys()]).toEqual(expect.arrayContaining(rare));
});
