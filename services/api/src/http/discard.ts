import type { IncomingMessage } from "node:http";

/** Of 64 KiB each. Left to itself, Node reads 2 MiB from every socket in a turn, and accepts only one new connection. */
const CHUNKS_PER_TURN = 4;

/** Reads refused bodies to their end, so that a client which is still sending can read its answer. Others go first. */
export class Discarder {
  readonly #waiting = new Set<IncomingMessage>();
  #nextTurn: NodeJS.Immediate | undefined;

  discard(request: IncomingMessage): void {
    request.on("data", () => this.#wait(request));
    // Node would drain a request that was never read, at full speed.
    request.read();
    this.#wait(request);
  }

  #wait(request: IncomingMessage): void {
    this.#waiting.add(request.pause());
    this.#nextTurn ??= setImmediate(() => this.#takeTurn());
  }

  #takeTurn(): void {
    for (const request of [...this.#waiting].slice(0, CHUNKS_PER_TURN)) this.#waiting.delete(request.resume());
    this.#nextTurn = this.#waiting.size > 0 ? setImmediate(() => this.#takeTurn()) : undefined;
  }
}
