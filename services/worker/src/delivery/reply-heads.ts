import { subscribe } from "node:diagnostics_channel";
import type { Socket } from "node:net";
import type { Reply } from "./reply.ts";

/*
 * undici hangs up on a `100 Continue` that it did not ask for, and on any head that is not strictly HTTP, such as one
 * with bare line feeds. Such a target has done the work all the same. undici has no setting for either, so the heads
 * are looked at on their way to it: the first kind is left out, and the second is kept for a lenient reading.
 */

export const MAX_HEADER_BYTES = 64 * 1024;

const STATUS_LINE = /^\s*HTTP\/1\.\d +(\d{3})\b/;
const BLANK_LINE = /\n\r?\n/;

const watchers = new WeakMap<Socket, HeadWatcher>();
const headBeforeError = new WeakMap<Error, string>();

subscribe("undici:client:sendHeaders", (message) =>
  watchers.get((message as { socket: Socket }).socket)?.expectReply(),
);

class HeadWatcher {
  /** The last reply's head, or as much of it as has come, in Latin-1. */
  head = "";
  #isWaiting = false;

  expectReply(): void {
    this.head = "";
    this.#isWaiting = true;
  }

  /** Answers what undici is to see of a chunk. It holds a head back until it is whole, or plainly none. */
  pass(chunk: Buffer): Buffer | undefined {
    if (!this.#isWaiting) return chunk;
    let text = this.head + chunk.toString("latin1");
    const isUntouched = this.head === "" && !isInterim(text);
    for (let end = endOfHead(text); end > 0 && isInterim(text); end = endOfHead(text)) text = text.slice(end);

    const end = endOfHead(text);
    this.head = end > 0 ? text.slice(0, end) : text;
    this.#isWaiting =
      end === 0 && text.length <= 2 * MAX_HEADER_BYTES && "HTTP/".startsWith(text.trimStart().slice(0, 5));
    if (this.#isWaiting) return undefined;
    return isUntouched ? chunk : Buffer.from(text, "latin1");
  }
}

const statusOf = (head: string): number => Number(STATUS_LINE.exec(head)?.[1]);

/** A 101 is the last that its connection says in HTTP. */
const isInterim = (head: string): boolean => statusOf(head) < 200 && statusOf(head) !== 101;

/** 0 where it has not ended yet. */
function endOfHead(text: string): number {
  const blank = BLANK_LINE.exec(text);
  return blank ? blank.index + blank[0].length : 0;
}

/** Call it before undici has the socket. */
export function watchReplyHeads(socket: Socket): void {
  const watcher = new HeadWatcher();
  watchers.set(socket, watcher);
  const push = socket.push.bind(socket);
  socket.push = (chunk: Buffer | null) => {
    const passed = chunk && watcher.pass(chunk);
    return passed === undefined || push(passed);
  };
  socket.on("error", (error) => headBeforeError.set(error, watcher.head));
}

/** The answer in the head that undici could not read, where that is what the error is about. */
export function answerBehind(error: Error): Reply | undefined {
  const head = headBeforeError.get(error) ?? "";
  if (!(statusOf(head) >= 200) || endOfHead(head) === 0 || head.length > MAX_HEADER_BYTES) return undefined;
  const header = (name: string): string | undefined =>
    new RegExp(`^${name}[ \\t]*:(.*)$`, "im").exec(head)?.[1]?.trim();
  return {
    kind: "answered",
    status: statusOf(head),
    retryAfter: header("retry-after"),
    belfryRetry: header("belfry-retry"),
    snooze: header("belfry-snooze"),
  };
}
