import type { IncomingMessage } from "node:http";
import { Problem } from "@belfry/shared/input";
import { limits } from "@belfry/shared/model";
import { overloads } from "../metrics/overloads.ts";
import { Discarder } from "./discard.ts";

/** Of all bodies that are being read or handled. On its way to Redis, a body takes several times its size. */
const ROOM_BYTES = 2 * limits.requestBytes;
/** Further room that only small bodies may use, such as a single task's. So large ones cannot crowd them out. */
const SMALL_BYTES = 512 * 1024;
const ROOM_FOR_SMALL_BYTES = limits.requestBytes;

const TOO_LARGE = new Problem(
  "too_large",
  `The request is larger than the limit of 16 MiB (${limits.requestBytes} bytes). Send smaller batches.`,
);
const OVERLOADED = new Problem(
  "overloaded",
  "This api has no memory to spare for the request, and has stored nothing of it. Send it again shortly.",
);
const CUT_SHORT = new Problem("invalid_request", "The request ended before its body did.");

/** Reads requests' bodies, within a bound on the memory of all of them together. */
export class Bodies {
  readonly #discarder = new Discarder();
  #heldBytes = 0;

  /** The body counts until `release`. Bytes count as they arrive, so one that is only announced keeps nobody out. */
  read(request: IncomingMessage): Promise<Buffer> {
    const announced = Number(request.headers["content-length"] ?? 0);
    return new Promise((resolve, reject) => {
      let chunks: Buffer[] = [];
      let bytes = 0;
      const end = (problem?: Problem): void => {
        request.off("data", add).off("end", end).off("close", close);
        if (problem) {
          this.#heldBytes -= bytes;
          if (problem === OVERLOADED) overloads.inc();
          this.#discarder.discard(request);
          reject(problem);
        } else resolve(Buffer.concat(chunks, bytes));
        chunks = [];
      };
      const add = (chunk: Buffer): void => {
        chunks.push(chunk);
        bytes += chunk.length;
        this.#heldBytes += chunk.length;
        const problem = this.#refusal(bytes, Math.max(bytes, announced));
        if (problem) end(problem);
      };
      const close = (): void => end(CUT_SHORT);
      request.on("data", add).on("end", end).on("close", close);
      const problem = request.destroyed ? CUT_SHORT : this.#refusal(0, announced);
      if (problem) end(problem);
    });
  }

  release(body: Buffer): void {
    this.#heldBytes -= body.length;
  }

  /** What has yet to come must fit too, so the bodies that are furthest along are the ones that get through. */
  #refusal(readBytes: number, wholeBytes: number): Problem | undefined {
    if (wholeBytes > limits.requestBytes) return TOO_LARGE;
    const roomBytes = ROOM_BYTES + (wholeBytes <= SMALL_BYTES ? ROOM_FOR_SMALL_BYTES : 0);
    return this.#heldBytes + wholeBytes - readBytes > roomBytes ? OVERLOADED : undefined;
  }
}
