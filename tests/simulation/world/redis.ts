import type { Process } from "./process.ts";
import type { RealRedis } from "./real-redis.ts";
import { StoreClock } from "./store-clock.ts";
import { pause, world } from "./world.ts";

export const replyError = (message: string) => Object.assign(new Error(message), { name: "ReplyError" });

/** By their numbers. A negative number is a condition that was false. */
export const branchesTaken = new Set<string>();

const OOM = "OOM command not allowed when used memory > 'maxmemory'.";

/** Its end of one connection. */
export interface Link {
  owner: Process;
  channels: Set<string>;
  /** What has arrived and waits for its turn. */
  inbox: { commands: { name: string; args: unknown[] }[]; answer(replies: unknown[]): void }[];
  isWaiting: boolean;
  hear(channel: string, message: string): void;
  reset(): void;
}

/**
 * A primary with one replica. Data and scripts are the real Redis's. This decides when each call runs, and keeps the
 * clock, the replica and the channels. It emits "ran" for each script.
 */
export class RedisServer {
  clock = new StoreClock();
  links = new Set<Link>();
  /** Those that have been sent, and have not run. */
  onTheirWay = new Set<object>();
  /** Each counts the faults that make it so. */
  down = 0;
  stalled = 0;
  full = 0;
  losesMessages = 0;
  isReplicaBehind = false;
  calls = 0;
  real: RealRedis;
  #scripts = new Map();

  constructor(real: RealRedis) {
    this.real = real;
  }

  nameOf(sha: string): string | undefined {
    return this.#scripts.get(sha)?.name;
  }

  /** Until every call that has been sent so far has run, or never will. */
  async outlastCalls(): Promise<void> {
    for (const call of [...this.onTheirWay]) while (this.onTheirWay.has(call)) await pause(20);
  }

  /** Its connections and its scripts are gone. */
  restart(): void {
    this.#scripts.clear();
    for (const link of this.links) {
      for (const batch of link.inbox.splice(0)) this.onTheirWay.delete(batch);
      link.reset();
    }
    this.links.clear();
  }

  /** Call it whenever the link may be able to go on. */
  serve(link: Link): void {
    if (link.isWaiting || link.inbox.length === 0) return;
    if (this.stalled > 0) return void world.outside.after(10, () => this.serve(link));
    const batch = link.inbox.shift();
    const commands = batch.commands.map((command) => this.#prepare(link, command));
    const real = commands.filter(({ send }) => send);
    this.calls += real.length;
    const answer = (replies) => {
      for (const [index, command] of real.entries()) command.reply = this.#read(link, command, replies[index]);
      this.onTheirWay.delete(batch);
      const wait = commands.find(({ waitsMs }) => waitsMs);
      link.isWaiting = true;
      this.#awaitReplica(wait, world.nowMs + wait?.waitsMs, () => {
        link.isWaiting = false;
        batch.answer(commands.map(({ reply }) => reply));
        if (link.inbox.length > 0) world.outside.after(0, () => this.serve(link));
      });
    };
    if (real.length === 0) answer([]);
    else world.heldBy = this.real.run(real.map(({ send }) => send)).then(answer);
  }

  #awaitReplica(wait, untilMs: number, done): void {
    if (wait) wait.reply = this.isReplicaBehind ? 0 : 1;
    if (!wait || wait.reply === 1 || world.nowMs >= untilMs) done();
    else world.outside.after(20, () => this.#awaitReplica(wait, untilMs, done));
  }

  /** Answers the reply, or what to send to the real Redis. */
  #prepare(link: Link, { name, args }) {
    const micros = String(Math.floor(this.clock.nowMs * 1000));
    if (name === "eval" || name === "evalsha") {
      const script = name === "eval" ? this.real.scriptOf(args[0]) : this.#scripts.get(args[0]);
      if (!script) return { reply: replyError("NOSCRIPT No matching script.") };
      this.#scripts.set(script.sha, script);
      if (script.addsData && this.full > 0) return { reply: replyError(OOM) };
      return { script, args, send: ["evalsha", [script.realSha, ...args.slice(1), micros]] };
    }
    if (name === "wait") return { waitsMs: args[1] };
    if (name === "time") return { reply: [micros.slice(0, -6), micros.slice(-6)] };
    if (name === "ping") return { reply: "PONG" };
    if (name === "info") return { reply: this.#info() };
    if (name === "publish") return { reply: this.#publish(args[0], args[1]) };
    if (name === "subscribe") return { reply: args.map((channel) => link.channels.add(channel)).length };
    return /^(hset|sadd|set|zadd)$/.test(name) && this.full > 0 ? { reply: replyError(OOM) } : { send: [name, args] };
  }

  #read(link: Link, { script, args }, answer) {
    if (!script || answer instanceof Error) return answer;
    const [reply, branches, writes, messages, sleepers] = answer;
    for (const branch of String(branches).split(" ")) branchesTaken.add(branch);
    for (const [channel, message] of messages) this.#publish(String(channel), String(message));
    world.emit("ran", { script: script.name, by: link.owner, link, args, writes, sleepers });
    return reply;
  }

  #publish(channel: string, message: string): number {
    for (const link of this.links)
      if (link.channels.has(channel) && this.losesMessages === 0) link.hear(channel, message);
    return 0;
  }

  #info(): string {
    const memory = { maxmemory: 100, used_memory: this.full > 0 ? 100 : 1 };
    const info = { redis_version: "7.0.0", role: "master", slave0: "state=online", aof_enabled: 1, ...memory };
    return Object.entries(info)
      .map((entry) => entry.join(":"))
      .join("\n");
  }
}
