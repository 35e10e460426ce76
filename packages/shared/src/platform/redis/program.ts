import { messageOf } from "../errors.ts";

export type Argument = string | number | Buffer;

export interface Code {
  source: string;
  sha: string;
}

/** A full store refuses only what `adds`. */
export type Effect = "reads" | "writes" | "adds";

export interface Program extends Code {
  effect: Effect;
  /** Its answer is a promise to somebody, so it waits for the replicas. */
  acknowledges: boolean;
  /** The same program for Kvrocks. */
  onDisk(): Code;
}

const ABOUT_THE_SERVER = new Set(["config", "info", "ping", "scan", "select", "time", "wait"]);
const READS =
  /^(exists|get|h(exists|get|getall|keys|len|mget|randfield|scan|vals)|pttl|s(card|members|randmember)|type|z(card|m?score|range))$/;
const ADDS = /^(hset|sadd|set|zadd)$/;

/** Undefined for a command that is not about the store's keys. */
export function effectOf(command: string): Effect | undefined {
  if (ABOUT_THE_SERVER.has(command)) return undefined;
  if (READS.test(command)) return "reads";
  return ADDS.test(command) ? "adds" : "writes";
}

/** Sends a script's hash, and its source only to a server that lacks it. */
export function byHash(
  { sha, source }: Code,
  send: (command: "evalsha" | "eval", script: string) => Promise<unknown>,
): Promise<unknown> {
  return send("evalsha", sha).catch((error) =>
    messageOf(error).startsWith("NOSCRIPT") ? send("eval", source) : Promise.reject(error),
  );
}
