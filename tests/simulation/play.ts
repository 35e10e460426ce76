import { fork } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { scratchDir, startLoneRedis } from "@belfry/tests/servers";
import { bundle } from "./build.ts";

/**
 * Plays `seeds` in `jobs` processes, each with a Redis of its own. `onResult` gets each run, and ends them all by
 * answering false. Answers what the marks stand for.
 */
export async function play(seeds: Iterable<number>, { jobs = 1, plant = undefined, wantsHistory = false }, onResult) {
  const [dir, left] = [scratchDir(), seeds[Symbol.iterator]()];
  const file = join(dir, "player.mjs");
  let goesOn = true;

  async function playSome(marks): Promise<void> {
    const redis = await startLoneRedis(["appendonly no"]);
    const player = fork(file, [redis.env.BELFRY_REDIS_URL], {
      execArgv: ["--max-semi-space-size=64", "--min-semi-space-size=64"],
    });
    const died = once(player, "exit").then(([code]) => [new Error(`The simulator's process ended with ${code}.`)]);
    async function next() {
      const [message] = await Promise.race([once(player, "message"), died]);
      return message instanceof Error ? Promise.reject(message) : message;
    }
    try {
      Object.assign(marks, await next());
      for (let seed = left.next(); goesOn && !seed.done; seed = left.next()) {
        player.send({ seed: seed.value, wantsHistory });
        if (onResult(await next()) === false) goesOn = false;
      }
    } finally {
      if (player.connected) player.disconnect();
      await died;
      await redis.stop();
    }
  }

  try {
    const marks = await bundle(file, plant);
    const playing = Array.from({ length: jobs }, () => playSome(marks));
    // Each has its Redis to stop first.
    await Promise.allSettled(playing);
    await Promise.all(playing);
    return marks;
  } finally {
    rmSync(dir, { recursive: true });
  }
}
