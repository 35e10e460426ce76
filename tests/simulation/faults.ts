import { DAY_MS, HOUR_MS } from "@belfry/shared/model";
import { liveServices, Service } from "./world/services.ts";
import { pause, reached, until, world } from "./world/world.ts";

/** Until a process has noticed that a fault is over, and its calls have been made again. */
const AFTERMATH_MS = 700;

/** `of` is a process, or the name of a server or of "clock" or "failover". The checks excuse only what a trouble explains. */
export function wasTroubled(some: unknown[], fromMs: number, toMs = world.nowMs): boolean {
  return world.troubles.some(
    (trouble) => some.includes(trouble.of) && trouble.fromMs <= toMs && trouble.toMs >= fromMs,
  );
}

export async function trouble(of: unknown, act): Promise<void> {
  const entry = { of, fromMs: world.nowMs, toMs: Number.POSITIVE_INFINITY };
  world.troubles.push(entry);
  await act();
  entry.toMs = world.nowMs + AFTERMATH_MS;
}

/** Around each deadline: a stall, a lease, a permit and a command's timeout. */
const DURATIONS_MS = [
  [5, 100],
  [100, 1000],
  [1000, 2200],
  [2200, 4000],
  [2200, 4000],
];

const LATENESSES_MS = [30, 100, 600, 1700, 2300, 3000];

const aWhile = () => pause(world.random.between(...world.random.pick(DURATIONS_MS)));

async function raise(holder: object, field: string, by = 1): Promise<void> {
  holder[field] += by;
  await aWhile();
  holder[field] -= by;
}

async function replace(service: Service): Promise<void> {
  await pause(world.random.between(0, 2500));
  new Service(service.role);
}

const linksOf = (service: Service) => [...world.redis.links].filter(({ owner }) => owner === service);

const OF_A_PROCESS = {
  dies(service) {
    service.kill();
    return replace(service);
  },
  async stops(service) {
    service.stop();
    if (!(await until(() => service.isDead, 60_000))) world.fail("stuck", `${service.name} does not stop`);
    await replace(service);
  },
  async freezes(service) {
    service.freeze();
    await aWhile();
    service.thaw();
  },
  async "loses a reply to a reset"(service) {
    for (const link of linksOf(service)) link.reset();
  },
  async "loses a reply to silence"(service) {
    for (const link of linksOf(service)) link.isSilent = true;
    // A subscription learns of it only when it is next renewed.
    await pause(4500);
  },
  async "gets late replies"(service) {
    const lateMs = world.random.pick(LATENESSES_MS);
    await raise(service, "repliesLateMs", lateMs);
    await pause(lateMs);
  },
  async "sends late requests"(service) {
    const lateMs = world.random.pick(LATENESSES_MS);
    await raise(service, "requestsLateMs", lateMs);
    await pause(lateMs);
  },
  "is cut off from Redis": (service) => raise(service, "cutOff"),
};

/** The names of scripts, and a worker's request to a target. */
const AIMS = [
  "request",
  "start",
  "finish",
  "claim",
  "permits",
  "take",
  "heartbeat",
  "extend",
  "create",
  "cancel",
  "copy",
  "save-queue",
  "park",
];

/** Strikes just before a call leaves, or once its script has run, or at one of the caller's next few steps. */
function atACall(strike): Promise<void> {
  const { pick, chance } = world.random;
  const aims = world.theme && chance(0.8) ? [pick(world.theme.aims)] : AIMS.filter(() => chance(0.3));
  const [moment, steps] = pick([
    ["sends", 0],
    ["sends", 0],
    ["ran", 0],
    ["ran", pick([1, 1, 2, 3])],
  ]);
  return new Promise((resolve) => {
    const look = ({ script, by }) => {
      if (!aims.includes(script) || by.isEnding || world.random.chance(0.3)) return;
      world.off(moment, look);
      clearTimeout(giveUp);
      if (steps === 0) return resolve(strike(by));
      by.onDeath(resolve);
      by.atEvent(steps, () => resolve(strike(by)));
    };
    const giveUp = world.outside.after(2500, () => resolve(void world.off(moment, look)));
    world.on(moment, look);
  });
}

function begin(name: string, subject = ""): void {
  world.note(`FAULT: ${name} ${subject}`, undefined, "outside");
  reached.add(`fault: ${name}`);
  world.faults++;
}

function ofAProcess(name: string, act) {
  function strike(service) {
    if (!service || service.isEnding) return;
    // Many bugs need a process that is well, to go on without this one.
    const isOn = ({ of, toMs }) => of.role === service.role && toMs > world.nowMs + AFTERMATH_MS;
    if (world.random.has("one of each role at a time", 0.4) && world.troubles.some(isOn)) return;
    service.isEnding = name === "dies" || name === "stops";
    begin(`a process ${name}`, `(${service.name})`);
    return trouble(service, () => act(service));
  }
  return () =>
    world.random.chance(world.theme ? 0.85 : 0.5) ? atACall(strike) : strike(world.random.pick(liveServices()));
}

/** From now on the replica hears nothing. Then it takes the primary's place, unless it catches up. */
async function failOver(): Promise<void> {
  const { redis, ledger } = world;
  if (redis.isReplicaBehind) return;
  redis.isReplicaBehind = true;
  const copy = await world.hold(() => redis.real.saveCopy().then(() => ledger.copy()));
  await pause(world.random.pick([5, 50, 400, 1500]));
  if (world.random.chance(0.8))
    await world.hold(async () => {
      await redis.real.goBackToCopy();
      world.note("Redis goes back to its replica's state");
      redis.restart();
      ledger.goBackTo(copy);
    });
  redis.isReplicaBehind = false;
  await raise(redis, "down", world.random.pick([0, 1]));
}

/** Processes measure the clock once a second. */
export function stepClock(byMs: number): Promise<void> {
  return trouble("clock", () => pause(1000, world.redis.clock.step(byMs)));
}

const OF_THE_REST = {
  "Kafka drops messages": () => trouble("kafka", () => raise(world.kafka, "drops")),
  "Kafka repeats messages": () => raise(world.kafka, "repeats"),
  "Kafka reorders messages": () => trouble("kafka", () => raise(world.kafka, "reorders")),
  "Kafka is away": () => trouble("kafka", () => raise(world.kafka, "away")),
  "a lease is lost": () => trouble("etcd", () => world.etcd.revoke(world.random.pick([...world.etcd.leases.keys()]))),
  "etcd is away": () => trouble("etcd", () => raise(world.etcd, "away")),
  "Redis stalls": () => trouble("redis", () => raise(world.redis, "stalled")),
  "Redis restarts": () => trouble("redis", () => raise(world.redis, "down", 1, world.redis.restart())),
  "Redis fails over": () => trouble("redis", () => trouble("failover", failOver)),
  "Redis is full": () => trouble("memory", () => raise(world.redis, "full")),
  "Redis loses messages": () => trouble("messages", () => raise(world.redis, "losesMessages")),
  "Redis's clock steps forward": () => stepClock(world.random.pick([200, 3000, HOUR_MS, 30 * DAY_MS])),
  "Redis's clock steps back": () => stepClock(-world.random.pick([200, 3000, HOUR_MS, HOUR_MS])),
  "a host's date steps": () => {
    const service = world.random.pick(liveServices());
    if (service) service.dateOffsetMs += world.random.pick([-1, 1]) * world.random.pick([500, HOUR_MS]);
  },
};

const FAULTS = [
  ...Object.entries(OF_A_PROCESS).map(([name, act]) => [`a process ${name}`, ofAProcess(name, act)]),
  ...Object.entries(OF_THE_REST).map(([name, act]) => [name, () => act(begin(name))]),
];

export const FAULT_NAMES = FAULTS.map(([name]) => name);

/** Some kinds of fault, often several at once, while the users are busy. It ends when the last is over. */
export async function injectFaults(): Promise<void> {
  const { has, pick, between } = world.random;
  const share = pick([0.1, 0.25, 0.5]);
  const kinds = FAULTS.filter(([name]) => has(name, world.theme ? share / 3 : share));
  const [faults, mostApartMs] = [[], pick(world.theme ? [200, 400] : [200, 400, 800, 2000])];
  for (await pause(between(0, 600)); world.isBusy && kinds.length > 0; await pause(between(0, mostApartMs)))
    faults.push(pick(kinds)[1]());
  await Promise.all(faults);
}
