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

function stepDate(): void {
  world.random.pick(liveServices()).dateOffsetMs += world.random.pick([-1, 1]) * world.random.pick([500, HOUR_MS]);
}

export function stepClock(byMs: number): Promise<void> {
  world.redis.clock.step(byMs);
  // Processes measure it once a second.
  return trouble("clock", () => pause(1000));
}

const fault = (act, canHappen = () => true) => ({ act, canHappen });
const isCluster = (): boolean => world.services[0].role !== "standalone";

const FAULTS = {
  "Kafka drops messages": fault(() => trouble("kafka", () => raise(world.kafka, "drops")), isCluster),
  "Kafka repeats messages": fault(() => raise(world.kafka, "repeats"), isCluster),
  "Kafka reorders messages": fault(() => trouble("kafka", () => raise(world.kafka, "reorders")), isCluster),
  "Kafka is away": fault(() => trouble("kafka", () => raise(world.kafka, "away"))),
  "a lease is lost": fault(
    () => trouble("etcd", () => world.etcd.revoke(world.random.pick([...world.etcd.leases.keys()]))),
    () => world.etcd.leases.size > 0,
  ),
  "etcd is away": fault(() => trouble("etcd", () => raise(world.etcd, "away")), isCluster),
  "Redis stalls": fault(() => trouble("redis", () => raise(world.redis, "stalled"))),
  "Redis restarts": fault(() => trouble("redis", restartRedis)),
  "Redis fails over": fault(
    () => trouble("redis", () => trouble("failover", failOver)),
    () => !world.redis.isReplicaBehind,
  ),
  "Redis is full": fault(() => trouble("memory", () => raise(world.redis, "full"))),
  "Redis loses messages": fault(() => trouble("messages", () => raise(world.redis, "losesMessages"))),
  "Redis's clock steps forward": fault(() => stepClock(world.random.pick([200, 3000, HOUR_MS, 30 * DAY_MS]))),
  "Redis's clock steps back": fault(() => stepClock(-world.random.pick([200, 3000, HOUR_MS, HOUR_MS]))),
  "a host's date steps": fault(stepDate, () => liveServices().length > 0),
};

export const OF_SERVERS = Object.entries(FAULTS).map(([name, { act, canHappen }]) => ({
  name,
  inject() {
    if (!canHappen()) return;
    countFault(name);
    return act();
  },
}));
