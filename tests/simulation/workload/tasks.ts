import { DAY_MS, durationMs, fullId, HOUR_MS } from "@belfry/shared/model";
import { keyOf } from "../checks/ledger.ts";
import { pause, world } from "../world/world.ts";
import { call } from "./client.ts";
import { drawHours } from "./hours.ts";
import { HOSTS } from "./targets.ts";

const storeMs = () => Math.floor(world.redis.clock.nowMs);

function drawTime() {
  const { sometimes, between, pick } = world.random;
  if (sometimes("old backlogs", 0.7)) return { runAt: storeMs() - pick([2 * HOUR_MS, 20 * DAY_MS]) };
  if (sometimes("far times", 0.05)) return { runAt: storeMs() + pick([HOUR_MS, 365 * DAY_MS]) };
  const delayMs = pick([0, between(0, 300), between(0, 2500)]);
  return pick([{ runAt: storeMs() + delayMs }, { delay: `${delayMs}ms` }]);
}

/** Each has a revision of its own, `n`, by which it is known wherever it turns up. */
export function drawContent(queue, fillerBytes = world.random.sometimes("large payloads", 0.2) ? 2000 : 0) {
  const { sometimes, pick, has } = world.random;
  // Its holder always goes silent.
  const poison = (queue.isPull && world.revisions === 3 && has("poison", 0.05)) || undefined;
  return {
    payload: { n: ++world.revisions, poison, filler: "x".repeat(fillerBytes) },
    target: !queue.isPull && sometimes("own targets", 0.6) ? { url: pick(HOSTS) } : undefined,
    expiresAfter: sometimes("own expiries", 0.2) ? pick(["200ms", "2s"]) : undefined,
    tags: sometimes("tags", 0.5) ? pick([["t1"], ["t2"], ["t1", "t2"]]) : undefined,
    priority: drawPriority(),
    hours: has("hours", 0.12) && sometimes("own hours", 0.4) ? drawHours() : undefined,
  };
}

const drawPriority = () =>
  world.random.has("priorities", 0.3) ? world.random.pick([1, 2, undefined, undefined, 5]) : undefined;

/** Its members are among the last few tasks, of any queue. Some may not be stored, or wait for it. */
function drawAfter() {
  const { has, sometimes, pick, chance } = world.random;
  const recent = [...world.subjects.values()].slice(-6).filter(({ id }) => !id.startsWith("sleeper"));
  if (!has("after", 0.25) || !sometimes("after", 0.25) || recent.length === 0) return undefined;
  const { queue, group, id } = pick(recent);
  const others = recent.filter((one) => one.queue === queue && one.group === group && chance(0.4));
  const members = chance(0.5) ? { tag: pick(["t1", "t2"]) } : { group, ids: [id, ...others.map((one) => one.id)] };
  return { queue: queue.name, ...members, always: chance(0.4), delay: pick([undefined, undefined, "300ms"]) };
}

/** One id, and what its owner has asked for. The owner sends one request at a time. */
class Subject {
  /** Which revisions may start, and from when. It has several only while the owner cannot know. */
  allowed: { revision: number; fromMs: number }[] = [];
  /** The request that is on its way. */
  asking: string | undefined;
  /** The revisions that were answered as stored. */
  acknowledged: number[] = [];
  /** The last cancel or move that was answered with 200. */
  held: { revision: number; atMs: number } | undefined;

  constructor(queue, id: string, group?: string) {
    Object.assign(this, { queue, id, group, key: keyOf(queue.name, fullId(id, group)) });
    world.subjects.set(this.key, this);
  }

  async #call(name: string, request: object) {
    this.asking = name;
    const answer = await call(name, { queue: this.queue.name, id: this.id, group: this.group, ...request }, this.key);
    this.asking = undefined;
    return answer;
  }

  /** Before a request that would store `body`. Answers what `noteStored` needs. */
  hopeFor({ payload, runAt = 0, delay, maxWait }) {
    const times = maxWait ? { fromMs: 0 } : { fromMs: runAt, delayMs: delay && durationMs(delay) };
    const hope = { revision: payload.n, ...times, before: this.allowed };
    this.allowed = [...this.allowed, hope];
    return hope;
  }

  noteStored(hope, { status, body, tries }): void {
    const isOurs = status === 201 || (status === 200 && !body.final);
    if (isOurs) this.acknowledged.push(hope.revision);
    if (status === 201 && hope.fromMs && body.runAt && Date.parse(body.runAt) !== hope.fromMs)
      world.fail("early", `it was asked for at ${hope.fromMs}, and is stored for ${body.runAt}`, this.key);
    if (isOurs) this.allowed = [hope];
    else if (tries === 1) this.allowed = hope.before;
  }

  async store(name: string, more = {}): Promise<void> {
    const body = {
      id: this.id,
      group: this.group,
      ...drawContent(this.queue),
      ...drawTime(),
      after: drawAfter(),
      ...more,
    };
    const hope = this.hopeFor(body);
    // A PUT for a fixed time is safe to repeat without a key.
    const needsKey = name === "createTask" || !body.runAt || body.maxWait;
    const headers = needsKey ? { "idempotency-key": `k${hope.revision}` } : this.#condition();
    this.noteStored(hope, await this.#call(name, { body, headers }));
  }

  #condition() {
    const version = world.random.pick([world.ledger.tasks.get(this.key)?.task.version, "outdated"]);
    return world.random.sometimes("conditions", 0.3) ? { "if-match": `"${version}"` } : {};
  }

  async move(): Promise<void> {
    const [runAt, before] = [storeMs() + world.random.between(-500, 2500), this.allowed];
    const moved = before.map(({ revision }) => ({ revision, fromMs: runAt }));
    this.allowed = [...before, ...moved];
    const request = {
      body: { runAt, spread: world.random.chance(0.5), priority: drawPriority() },
      headers: this.#condition(),
    };
    const { status, body, tries } = await this.#call("moveTask", request);
    if (status === 200)
      [this.allowed, this.held] = [
        moved,
        tries === 1 && { revision: body.payload?.n, atMs: world.nowMs, fromMs: runAt },
      ];
    else if (tries === 1) this.allowed = before;
  }

  async cancel(): Promise<void> {
    const { sometimes } = world.random;
    const query = { force: String(sometimes("forced cancels", 0.6)), final: String(sometimes("final cancels", 0.4)) };
    const { status, body } = await this.#call("cancelTask", { query, headers: this.#condition() });
    if (status < 300) this.allowed = [];
    if (status === 200) this.held = { revision: body.payload?.n, atMs: world.nowMs };
  }

  static CHANGES = {
    cancels: (subject) => subject.cancel(),
    moves: (subject) =>
      drawPriority() ? subject.#call("moveTask", { body: { priority: world.random.between(1, 5) } }) : subject.move(),
    replacements: (subject) => subject.store("putTask", { maxWait: world.random.pick([undefined, "1s"]) }),
    "reused ids": (subject) => subject.store("createTask"),
    redrives: (subject) => subject.#call("redriveTask", { headers: subject.#condition() }),
    replays: (subject) => subject.#call("replayTask", {}),
  };

  /** Each change comes at any time, or just as the task begins an attempt. */
  async changeAFewTimes(): Promise<void> {
    const { has, pick, between, chance } = world.random;
    const names = Object.keys(Subject.CHANGES).filter((name) => has(name, 0.6));
    while (names.length > 0 && chance(0.55)) {
      const dueInMs = (world.ledger.tasks.get(this.key)?.task.dueAtMs ?? 0) - storeMs();
      await pause(Math.abs(dueInMs) < 3000 && chance(0.6) ? Math.max(0, dueInMs + between(-80, 40)) : between(0, 1500));
      if (world.isBusy) await Subject.CHANGES[pick(names)](this);
    }
  }
}

function newSubject(queue): Subject {
  const group = world.random.chance(0.8) ? world.random.pick([...queue.groups.keys()]) : undefined;
  // Groups share ids.
  const others = [...world.subjects.values()].filter((one) => one.queue === queue && one.group === group);
  return new Subject(queue, `t${others.length + 1}`, group);
}

async function createBatch(queue, subjects: Subject[], more: object, fillerBytes?: number): Promise<void> {
  const tasks = subjects.map(({ id, group }) => ({
    id,
    group,
    ...drawContent(queue, fillerBytes),
    after: drawAfter(),
    ...more,
  }));
  if (world.random.sometimes("dry runs", 0.3))
    await call("createTasks", { queue: queue.name, body: { tasks }, query: { dryRun: "true" } });
  const hopes = subjects.map((subject, index) => subject.hopeFor(tasks[index]));
  const { body, tries } = await call("createTasks", {
    queue: queue.name,
    body: { tasks },
    headers: { "idempotency-key": "batch" },
  });
  for (const [index, subject] of subjects.entries())
    subject.noteStored(hopes[index], { status: body.results?.[index].status, body: {}, tries });
}

/** Tasks for years ahead, which no poller or worker has a reason to read. */
export function createSleepers(queue): Promise<void> {
  const subjects = [1, 2, 3, 4, 5, 6].map((n) => new Subject(queue, `sleeper${n}`));
  return createBatch(queue, subjects, { delay: "1000d", tags: undefined, after: undefined });
}

/** More than a queue with limits can soon work off. */
export function createBacklog(queue): Promise<void> {
  return createBatch(
    queue,
    Array.from({ length: 20 }, () => newSubject(queue)),
    drawTime(),
  );
}

async function createSome(queue): Promise<void> {
  const { sometimes, has, chance, between } = world.random;
  if (!sometimes("batches", 0.2)) {
    const subject = newSubject(queue);
    if (sometimes("final cancels", 0.05)) await subject.cancel();
    await subject.store("createTask");
    return subject.changeAFewTimes();
  }
  const [isBurst, isHeavy] = [has("bursts", 0.06) && chance(0.3), has("the largest payloads", 0.04) && chance(0.3)];
  const subjects = Array.from({ length: isBurst ? between(40, 100) : between(3, 8) }, () => newSubject(queue));
  await createBatch(queue, subjects, drawTime(), isHeavy && !isBurst ? 250_000 : undefined);
  await Promise.all(subjects.slice(0, 3).map((subject) => subject.changeAFewTimes()));
}

export async function createTasks(queues): Promise<void> {
  const { pick, between } = world.random;
  const [stories, mostApartMs] = [[], pick([250, 600])];
  for (; world.isBusy; await pause(between(0, mostApartMs))) stories.push(createSome(pick(queues)));
  await Promise.all(stories);
}
