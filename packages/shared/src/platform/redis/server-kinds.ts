import type { Redis } from "ioredis";
import { isKvrocks, readInfo } from "./info.ts";
import { Kvrocks } from "./kvrocks.ts";
import type { Program } from "./program.ts";

/** Tells Kvrocks from Redis. It asks on each socket anew, since another kind of server may have taken the address. */
export class ServerKinds {
  wasLastOnDisk = false;
  readonly #commandProgram: Program;
  readonly #bySocket = new WeakMap<object, { kvrocks?: Kvrocks | null; asked: Promise<void> }>();

  constructor(commandProgram: Program) {
    this.#commandProgram = commandProgram;
  }

  /** Null for Redis, and undefined until it is recognised. */
  of({ stream }: Redis): Kvrocks | null | undefined {
    return this.#bySocket.get(stream)?.kvrocks;
  }

  /** Callers that come meanwhile share one question. */
  recognise(node: Redis): Promise<void> {
    const socket = node.stream;
    const known = this.#bySocket.get(socket);
    if (known) return known.asked;
    const asked: Promise<void> = node.info("server").then(
      (text) => {
        this.wasLastOnDisk = isKvrocks(readInfo(text));
        const kvrocks = this.wasLastOnDisk ? new Kvrocks(node, this.#commandProgram.onDisk()) : null;
        this.#bySocket.set(socket, { kvrocks, asked });
      },
      (error) => {
        this.#bySocket.delete(socket);
        throw error;
      },
    );
    this.#bySocket.set(socket, { asked });
    return asked;
  }
}
