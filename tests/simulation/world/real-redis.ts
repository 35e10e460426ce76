import { hash } from "node:crypto";
import { Redis } from "real:ioredis";
import WATCH from "./watch.lua";

/** Small hashes keep the order of their fields. Larger ones have an order that differs with each start of Redis. */
const KEEP_ORDER = ["hash-max-listpack-entries", 1e6, "hash-max-listpack-value", 1e6];

const COPY_ALL = `for _, key in ipairs(redis.call("KEYS", "*")) do redis.call("COPY", key, key, "DB", 1) end`;

const LIST_ALL = `local entries = {}
for _, key in ipairs(redis.call("KEYS", "*")) do
  local type = redis.call("TTL", key) < 0 and redis.call("TYPE", key).ok
  local flat = type == "hash" and redis.call("HGETALL", key) or type == "zset" and redis.call("ZRANGE", key, 0, -1, "WITHSCORES") or type and { "", "" } or {}
  for at = 1, #flat, 2 do entries[#entries + 1] = { key, flat[at], flat[at + 1] } end
end
return entries`;

/** The Redis that holds the data and runs the scripts. It serves one run at a time. */
export class RealRedis {
  client: Redis;
  /** By their sources. */
  #scripts = new Map();

  async connect(url: string): Promise<void> {
    this.client = new Redis(url, { protocol: 2, retryStrategy: null });
    await this.client.config("SET", ...KEEP_ORDER);
  }

  /** Belfry's script, inside watch.lua. Its lines keep their numbers. */
  scriptOf(source: string) {
    if (!this.#scripts.has(source)) {
      const [, flags, body] = /^(#!.*)\n([\s\S]*)/.exec(source);
      const watched = `${flags}\nlocal function script(redis, branch) ${body}\nend\n${WATCH}`;
      const name = /require\("run"\)\(require\("([\w-]+)"\)/.exec(source)?.[1] ?? "command";
      this.#scripts.set(source, {
        name,
        sha: hash("sha1", source),
        addsData: flags === "#!lua",
        realSha: hash("sha1", watched),
      });
      void this.client.script("LOAD", watched);
    }
    return this.#scripts.get(source);
  }

  /** Runs them in order, with one write. */
  run(commands: [name: string, args: unknown[]][]) {
    this.client.stream.cork();
    const replies = commands.map(([name, args]) => this.client.callBuffer(name, args).catch((error) => error));
    this.client.stream.uncork();
    return Promise.all(replies);
  }

  /** Each is a key, a member, and its score or value. It leaves out the keys that expire. */
  async entries(): Promise<[string, string, string][]> {
    return (await this.client.eval(LIST_ALL, 0)).sort();
  }

  saveCopy() {
    return this.client.pipeline().select(1).flushdb().select(0).eval(COPY_ALL, 0).exec();
  }

  goBackToCopy() {
    return this.client.swapdb(0, 1);
  }
}
