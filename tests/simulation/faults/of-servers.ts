import { DAY_MS, HOUR_MS } from "@belfry/shared/model";
import { liveServices } from "../world/services.ts";
import { pause, world } from "../world/world.ts";
import { countFault, raise, trouble } from "./troubles.ts";

/** From now on the replica hears nothing. Then it takes the primary's place, unless it catches up. */
async function failOver(): Promise<void> {
  const { redis, ledger } = world;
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

function restartRedis(): Promise<void> {
  world.redis.restart();
  return raise(world.redis, "down");
}

export function stepClock(byMs: number): Promise<void> {
  world.redis.clock.step(byMs);
  // Processes measure it once a second.
  return trouble("clock", () => pause(1000));
}

const ACTS = {
  "Kafka drops messages": () => trouble("kafka", () => raise(world.kafka, "drops")),
  "Kafka repeats messages": () => raise(world.kafka, "repeats"),
  "Kafka reorders messages": () => trouble("kafka", () => raise(world.kafka, "reorders")),
  "Kafka is away": () => trouble("kafka", () => raise(world.kafka, "away")),
  "a lease is lost": () => trouble("etcd", () => world.etcd.revoke(world.random.pick([...world.etcd.leases.keys()]))),
  "etcd is away": () => trouble("etcd", () => raise(world.etcd, "away")),
  "Redis stalls": () => trouble("redis", () => raise(world.redis, "stalled")),
  "Redis restarts": () => trouble("redis", restartRedis),
  "Redis fails over": () => trouble("redis", () => trouble("failover", failOver)),
  "Redis is full": () => trouble("memory", () => raise(world.redis, "full")),
  "Redis loses messages": () => trouble("messages", () => raise(world.redis, "losesMessages")),
  "Redis's clock steps forward": () => stepClock(world.random.pick([200, 3000, HOUR_MS, 30 * DAY_MS])),
  "Redis's clock steps back": () => stepClock(-world.random.pick([200, 3000, HOUR_MS, HOUR_MS])),
  "a host's date steps": () => {
    world.random.pick(liveServices()).dateOffsetMs += world.random.pick([-1, 1]) * world.random.pick([500, HOUR_MS]);
  },
};

function canHappen(name: string): boolean {
  if (name === "Redis fails over") return !world.redis.isReplicaBehind;
  if (name === "a lease is lost") return world.etcd.leases.size > 0;
  if (name === "a host's date steps") return liveServices().length > 0;
  return !/^(etcd|Kafka \w+ messages)/.test(name) || world.services[0].role !== "standalone";
}

export const OF_SERVERS = Object.entries(ACTS).map(([name, act]) => ({
  name,
  inject() {
    if (!canHappen(name)) return;
    countFault(name);
    return act();
  },
}));
