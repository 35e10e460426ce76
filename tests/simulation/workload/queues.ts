import { wasTroubled } from "../faults/troubles.ts";
import { pause, world } from "../world/world.ts";
import { call, mustCall } from "./client.ts";
import { drawHours } from "./hours.ts";
import { Settings } from "./settings.ts";
import { CALLBACKS, CUSTOMERS, HOSTS } from "./targets.ts";

const GROUPS = ["g1", "g2", "g3"];

function drawGroupLimits() {
  const { pick, sometimes } = world.random;
  const concurrency = pick([1, 1, 2, 4]);
  const rate = sometimes("group rates", 0.6) ? { limit: pick([2, 10, 50]), per: "1s" } : undefined;
  return { concurrency, ordered: concurrency === 1 && pick([true, true, false]), rate };
}

/** Only the queue's `perGroup` has these. */
function drawHealth() {
  const { pick, has } = world.random;
  const breaker = { failures: pick([1, 2]), cooldown: pick(["300ms", "1500ms"]), pauseAfter: pick([undefined, "1s"]) };
  return { breaker: has("group breakers", 0.3) ? breaker : undefined, pauseOnDead: has("pauses on dead", 0.15) };
}

const drawGroupSettings = () => ({
  ...drawGroupLimits(),
  hours: hasSetting("hours") && world.random.chance(0.5) ? drawHours() : undefined,
});

/** The settings that may come and go while tasks wait. */
const CHANGING = {
  concurrency: ({ pick }) => pick([1, 1, 2, 2, 5, 12]),
  rate: ({ pick }) => ({ limit: pick([5, 20, 100]), per: "1s" }),
  breaker: ({ pick }) => ({ failures: pick([1, 3]), cooldown: pick(["500ms", "2s"]) }),
  perGroup: () => ({ ...drawGroupLimits(), ...drawHealth() }),
  keepPayloads: () => true,
  keepResponse: () => true,
  expiresAfter: ({ pick }) => pick(["800ms", "3s", "1d"]),
  spread: () => "500ms",
  retention: ({ pick }) => pick(["1s", "4s"]),
  deadRetention: () => "2s",
  maxTasks: () => 20,
  hours: drawHours,
  bundle: ({ pick }) => ({ max: pick([2, 4, 50]), wait: pick([undefined, "700ms"]) }),
};

const RARER = { maxTasks: 0.1, hours: 0.12, bundle: 0.2 };
const hasSetting = (name: string): boolean => world.random.has(name, RARER[name] ?? 0.35);

export class Queue {
  name: string;
  isPull: boolean;
  settings = new Settings();
  groups = new Map<string, Settings>();
  /** Its consumers and its target fail every attempt. */
  isFailing = false;
  /** Since when it may have been deleted with its tasks, if ever. */
  droppedAtMs: number | undefined;
  /** The bulk actions that are on their way. */
  bulk = new Set<object>();
  /** The settings that come and go. */
  #names: string[] = [];

  constructor(name: string) {
    this.name = name;
    this.isPull = world.random.sometimes("pull", 0.7);
    if (world.random.sometimes("groups", 0.9)) for (const group of GROUPS) this.groups.set(group, new Settings());
  }

  async create(): Promise<void> {
    const { random } = world;
    const callback = (name) => (random.sometimes("callbacks", 0.7) ? { url: `${CALLBACKS}/${name}` } : undefined);
    const body = {
      ...(this.isPull ? { pull: true } : { target: { url: HOSTS[0] } }),
      lease: this.isPull || random.sometimes("202", 0.8) ? random.pick(["1s", "2s"]) : undefined,
      timeout: random.pick(this.isPull ? [undefined, "2s"] : ["1s", "3s"]),
      retry: { maxAttempts: random.pick([1, 3, 12]), initialDelay: random.pick(["0ms", "100ms"]), maxDelay: "600ms" },
      allowedTargets: ["*.test"],
      onFailure: callback("onFailure"),
      onSuccess: callback("onSuccess"),
    };
    this.#names = Object.keys(CHANGING).filter((name) => hasSetting(name) && !(name === "bundle" && body.lease));
    for (const name of this.#names) if (random.sometimes(name, 0.8)) body[name] = CHANGING[name](random);
    await this.settings.change(body, () => this.#send("putQueue", { body }));
    for (const group of this.groups.keys()) if (random.sometimes("endpoints", 0.7)) await this.setEndpoint(group);
  }

  /** Each has a URL and a secret that none has had before. */
  async setEndpoint(group: string): Promise<void> {
    if (this.isPull) return;
    const [settings, number] = [this.groups.get(group), ++world.revisions];
    const url = `${world.random.pick(CUSTOMERS)}/${number}`;
    const secret = `whsec_${btoa(String(number).padStart(24))}`;
    await settings.change({ endpoint: { url, secret }, forgiven: true }, async () => {
      await this.#send("patchGroup", { group, body: { target: { url } } });
      await this.#send("rotateGroupSigningSecret", { group, body: { secret, overlap: "0s" } });
    });
  }

  /** Those that Belfry has paused. */
  async resumeGroups(): Promise<void> {
    for (const group of this.groups.keys())
      if ((await call("getGroup", { queue: this.name, group })).body.pausedBecause) await this.setPaused(false, group);
  }

  setPaused(paused: boolean, group?: string): Promise<void> {
    const name = (paused ? "pause" : "resume") + (group ? "Group" : "Queue");
    return (this.groups.get(group) ?? this.settings).change({ paused, ...(group && { forgiven: true }) }, () =>
      this.#send(name, { group }),
    );
  }

  setGroup(group: string, own?: object): Promise<void> {
    const url = this.groups.get(group).values.endpoint?.url;
    const body = url ? { ...own, target: { url } } : own;
    return this.groups.get(group).change({ own }, () => this.#send(body ? "putGroup" : "resetGroup", { group, body }));
  }

  changeSetting(): Promise<void> | undefined {
    const { random } = world;
    const name = random.pick(this.#names);
    const body = name && { [name]: random.chance(0.7) ? CHANGING[name](random) : null };
    return body && this.settings.change(body, () => this.#send("patchQueue", { body }));
  }

  /** Deletes it with its tasks, and makes it anew. */
  async drop(): Promise<void> {
    this.droppedAtMs ??= world.nowMs;
    const { paused: _, ...body } = this.settings.values;
    const remade = call("deleteQueue", { queue: this.name, query: { force: "true" } }).then(() =>
      this.#send("putQueue", { body }),
    );
    await Promise.all([
      this.settings.change({ ...body, paused: false }, () => remade),
      ...[...this.groups.values()].map((group) =>
        group.change({ own: undefined, paused: false, endpoint: undefined, forgiven: true }, () => remade),
      ),
    ]);
  }

  async inBulk(name: string, body: object): Promise<void> {
    const action = { name, ...body };
    this.bulk.add(action);
    for (let idle = 0, { count, hasMore } = { hasMore: true }; hasMore; await pause(20)) {
      ({ count, hasMore } = (await call(name, { queue: this.name, body })).body);
      idle = count > 0 ? 0 : idle + 1;
      if (idle === 30 && !wasTroubled(["clock"], world.nowMs - 5000))
        world.fail("stuck", `${name} does nothing, and says that it has more`, this.name);
    }
    this.bulk.delete(action);
  }

  #send(name: string, request: object) {
    return mustCall(name, { queue: this.name, ...request });
  }
}

const someGroup = ({ groups }: Queue) => world.random.pick([...groups.keys()]);

async function forAWhile(set): Promise<void> {
  await set(true);
  await pause(world.random.between(0, 2000));
  await set(false);
}

const someTasks = (queue: Queue) => world.random.pick([{ tag: "t1" }, { group: someGroup(queue) ?? "none" }]);

/** What an operator does to a queue, one thing at a time. */
const OPERATIONS = {
  "changes of settings": (queue) => queue.changeSetting(),
  "pauses of queues": (queue) => forAWhile((isOn) => queue.setPaused(isOn)),
  "pauses of groups": (queue, group = someGroup(queue)) => group && forAWhile((isOn) => queue.setPaused(isOn, group)),
  "settings of groups": (queue, group = someGroup(queue)) =>
    group && queue.setGroup(group, world.random.chance(0.8) ? drawGroupSettings() : undefined),
  endpoints: (queue, group = someGroup(queue)) => group && queue.setEndpoint(group),
  "resumes of groups": (queue) => queue.resumeGroups(),
  logs: (queue) => call("listTasks", { queue: queue.name, query: { order: "newest", group: someGroup(queue) } }),
  "bulk replays": (queue) => queue.inBulk("replayTasks", { ...someTasks(queue), limit: 5 }),
  "outages of targets": (queue) => forAWhile((isOn) => (queue.isFailing = isOn)),
  "bulk cancels": (queue) => queue.inBulk("cancelTasks", { ...someTasks(queue), limit: 5 }),
  "bulk redrives": (queue) => {
    const finishedTo = Math.floor(world.redis.clock.nowMs);
    return queue.inBulk("redriveTasks", { finishedTo, spread: world.random.pick([undefined, "1s"]) });
  },
  purges: (queue) => queue.inBulk("purgeTasks", { state: world.random.pick(["succeeded", "dead", "cancelled"]) }),
  "deletions of queues": (queue) => world.random.chance(0.2) && queue.drop(),
  reads: ({ name }) =>
    call(world.random.pick(["getQueue", "getOverview", "getForecast", "countErrors", "getTag", "listTasks"]), {
      queue: name,
      tag: "t1",
    }),
};

export async function operate(queue: Queue): Promise<void> {
  const { has, pick, between } = world.random;
  const names = Object.keys(OPERATIONS).filter((name) => has(name, name === "outages of targets" ? 0.6 : 0.35));
  while (world.isBusy && names.length > 0) {
    await pause(between(0, 1200));
    await OPERATIONS[pick(names)](queue);
  }
}

/** For the rest of the run, once no operator pauses anything. */
export async function keepResuming(queue: Queue): Promise<void> {
  const mayPause = queue.settings
    .ever("perGroup")
    .some(({ breaker, pauseOnDead }) => breaker?.pauseAfter ?? pauseOnDead);
  while (mayPause && !queue.isClearedOut) await queue.resumeGroups().then(() => pause(1500));
}

export async function pauseEverything(): Promise<void> {
  await pause(world.random.between(0, 4000));
  await forAWhile((paused) =>
    world.everything.change({ paused }, () => mustCall(paused ? "pauseEverything" : "resumeEverything")),
  );
}
