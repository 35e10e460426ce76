import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cutOffZeros } from "./append-only-file.ts";
import { type Child, launchServer } from "./child.ts";
import { provide, type Toolbox } from "./programs.ts";

export interface RedisOptions {
  dir: string;
  port: number;
  /** Lines of redis.conf, which override the defaults. */
  config?: string[];
}

export async function startRedis({ dir, port, config = [] }: RedisOptions, tools: Toolbox): Promise<Child> {
  const command = await provide("redis-server", tools);
  mkdirSync(dir, { recursive: true });
  const kept = cutOffZeros(dir);
  if (kept)
    tools.say(
      `Redis's append-only file ended in zeros, as after a power cut. They are cut off, and ${kept} has the file as it was.`,
    );
  const lines = [
    "bind 127.0.0.1",
    `port ${port}`,
    `dir ${JSON.stringify(dir)}`,
    `pidfile ${JSON.stringify(join(dir, "redis.pid"))}`,
    // Nothing is acknowledged before it is on the disk.
    "appendonly yes",
    "appendfsync always",
    'save ""',
    "maxmemory-policy noeviction",
    ...config,
  ];
  const file = join(dir, "redis.conf");
  writeFileSync(file, `${lines.join("\n")}\n`);
  return launchServer(
    "Redis",
    { command, args: [file], logFile: join(dir, "redis.log") },
    /Ready to accept connections/,
    tools.signal,
  );
}
