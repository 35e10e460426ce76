import { liveServices, Service } from "../world/services.ts";
import { pause, until, world } from "../world/world.ts";
import { AFTERMATH_MS, aWhile, countFault, raise, trouble } from "./troubles.ts";

async function replace(service: Service): Promise<void> {
  await pause(world.random.between(0, 2500));
  new Service(service.role);
}

async function delay(service: Service, field: string): Promise<void> {
  await raise(service, field, world.random.pick([30, 100, 600, 1700, 2300, 3000]));
  await pause(Math.max(0, service.lateUntilMs - world.nowMs));
}

const linksOf = (service: Service) => [...world.redis.links].filter(({ owner }) => owner === service);

const ACTS = {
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
  "gets late replies": (service) => delay(service, "repliesLateMs"),
  "sends late requests": (service) => delay(service, "requestsLateMs"),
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
  const aims = world.theme && chance(0.9) ? [pick(world.theme.aims)] : AIMS.filter(() => chance(0.3));
  const isBefore = String(aims) === "request" || chance(world.theme?.strikesBefore ?? 0.5);
  const [moment, steps] = isBefore ? ["sends", 0] : ["ran", pick([0, 0, 0, 0, 1, 1, 2, 3])];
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

function ofAProcess(name: string, act) {
  function strike(service) {
    if (!service || service.isEnding) return;
    // Many bugs need a process that is well, to go on without this one.
    const isOn = ({ of, toMs }) => of.role === service.role && toMs > world.nowMs + AFTERMATH_MS;
    if (world.random.has("one of each role at a time", 0.4) && world.troubles.some(isOn)) return;
    service.isEnding = name === "dies" || name === "stops";
    countFault(`a process ${name}`, `(${service.name})`);
    return trouble(service, () => act(service));
  }
  return () =>
    world.random.chance(world.theme ? 0.85 : 0.5) ? atACall(strike) : strike(world.random.pick(liveServices()));
}

export const OF_PROCESSES = Object.entries(ACTS).map(([name, act]) => ({
  name: `a process ${name}`,
  inject: ofAProcess(name, act),
}));
