// The bundle's entry point. It plays the seeds that its parent sends, on the Redis in its argument.
import { FAULTS } from "./faults/inject.ts";
import { simulate } from "./simulate.ts";
import { replaceGlobals } from "./world/globals.ts";
import { RealRedis } from "./world/real-redis.ts";
import { branchesTaken } from "./world/redis.ts";
import { reached, world } from "./world/world.ts";

const redis = new RealRedis();
await redis.connect(process.argv[2]);
replaceGlobals();
globalThis.reachPath = (path: string) => reached.add(path);

process.on("unhandledRejection", (error) => world.fail("crash", error.stack));
process.on("disconnect", () => process.exit());
process.on("message", async ({ seed, wantsHistory }) => {
  const { history, ...result } = await simulate(seed, redis);
  const paths = [...reached, ...[...branchesTaken].map((number) => `branch: ${number}`)];
  reached.clear();
  branchesTaken.clear();
  process.send({ ...result, paths, history: wantsHistory || result.failure ? history : undefined });
});
process.send({ faults: FAULTS.map(({ name }) => `fault: ${name}`) });
