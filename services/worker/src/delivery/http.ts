import type { HttpTarget } from "@belfry/shared/model";
import type { Dispatcher } from "undici";
import type { Connections } from "./connections.ts";
import { failureOf } from "./failure.ts";
import type { Reply, SendControl } from "./reply.ts";
import { answerBehind } from "./reply-heads.ts";

/** Enough that a header value echoed in the excerpt is seen whole, and can be masked. */
const KEEP_BYTES = 20 * 1024;
/** The status decides. The body is read only for the excerpt and to keep the socket, so not for long. */
const READ_BYTES = 64 * 1024;
const READ_MS = 1000;

export interface Message {
  headers: Record<string, string>;
  body: Buffer;
  timeoutMs: number;
  /** The body of a 2xx counts, if it has no more than this, and comes within the timeout. */
  answerBytes?: number;
  /** This much of a 2xx's body is wanted, if it comes within the timeout. */
  keepBytes?: number;
  /** The reply is to have `whole`, with up to `keepBytes` of any status's body. */
  wantsWhole?: boolean;
  /** Where the queue lets it lead. */
  allowed?: string[];
}

export function sendOverHttp(
  connections: Connections,
  { url, method = "POST", tls }: HttpTarget,
  message: Message,
  control: SendControl,
): Promise<Reply> {
  return new Promise((resolve) => {
    const { origin, path, headers } = connections.address(url, message.headers);
    const request = { origin, path, method, headers, body: message.body };
    connections.agentFor(tls, message.allowed).dispatch(request, new Exchange(message, control, resolve));
  });
}

class Exchange implements Dispatcher.DispatchHandler {
  readonly #control: SendControl;
  #resolve: ((reply: Reply) => void) | undefined;
  #timer: NodeJS.Timeout;
  #request: Dispatcher.DispatchController | undefined;
  #answer: Extract<Reply, { kind: "answered" }> | undefined;
  readonly #kept: Buffer[] = [];
  #bytes = 0;
  /** Until the status shows that the body does not count. */
  #answerBytes: number | undefined;

  /** For the excerpt. */
  #keepBytes: number;

  readonly #wholeBytes: number | undefined;

  constructor(message: Message, control: SendControl, resolve: (reply: Reply) => void) {
    const { timeoutMs, answerBytes, keepBytes, wantsWhole } = message;
    this.#wholeBytes = wantsWhole ? (keepBytes ?? 0) : undefined;
    this.#keepBytes = keepBytes ? keepBytes + KEEP_BYTES : 0;
    this.#answerBytes = answerBytes;
    this.#control = control;
    this.#resolve = resolve;
    this.#timer = setTimeout(() => this.#timeOut(timeoutMs), timeoutMs);
    control.withdraw = () => this.#cut({ kind: "withdrawn" });
  }

  onRequestStart(request: Dispatcher.DispatchController): void {
    this.#request = request;
    // Connecting may have outlasted the deadline or the lease.
    if (!this.#resolve || !this.#control.maySend()) this.#cut({ kind: "withdrawn" });
    else this.#control.onSend?.();
  }

  onResponseStart(_: unknown, status: number, headers: Record<string, string | string[] | undefined>): void {
    if (status < 200) return;
    const first = (name: string): string | undefined => [headers[name]].flat()[0];
    const failed = status >= 300;
    this.#answer = failed
      ? { kind: "answered", status, retryAfter: first("retry-after"), belfryRetry: first("belfry-retry") }
      : { kind: "answered", status };
    if (headers["belfry-snooze"] !== undefined) this.#answer.snooze = String(headers["belfry-snooze"]);
    if (this.#wholeBytes !== undefined) this.#answer.whole = { headers };
    if (failed) [this.#answerBytes, this.#keepBytes] = [undefined, this.#wholeBytes || KEEP_BYTES];
    if (headers["content-length"] === "0" || (!failed && this.#isBodyWanted)) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#cut(), READ_MS);
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    if (this.#answerBytes || this.#bytes < this.#keepBytes) this.#kept.push(chunk);
    this.#bytes += chunk.length;
    if (this.#bytes > (this.#answerBytes ?? Math.max(READ_BYTES, this.#keepBytes))) this.#cut();
  }

  onResponseEnd(): void {
    if (this.#answer && this.#answerBytes) this.#answer.body = new TextDecoder().decode(Buffer.concat(this.#kept));
    this.#settle();
  }

  onResponseError(_: unknown, error: Error): void {
    // Until its own request has left, the last head on a kept-alive socket is another attempt's.
    this.#settle((this.#request && answerBehind(error)) ?? failureOf(error, "connection"));
  }

  get #isBodyWanted(): boolean {
    return Boolean(this.#answerBytes ?? this.#keepBytes);
  }

  /** After a stall, timers run before sockets are read, and an answer may be waiting in one. */
  #timeOut(timeoutMs: number): void {
    setImmediate(() => {
      if (this.#resolve && (!this.#answer || this.#isBodyWanted))
        this.#cut({ kind: "failed", errorClass: "timeout", error: `no answer within ${timeoutMs} ms` });
    });
  }

  #cut(otherwise?: Reply): void {
    this.#settle(otherwise);
    this.#request?.abort(new Error("cut short"));
  }

  /** Once the status has come, it stands, whatever happens to the body. */
  #settle(otherwise: Reply = { kind: "failed", errorClass: "connection", error: "the reply had no status" }): void {
    clearTimeout(this.#timer);
    if (this.#answer && this.#kept.length > 0 && !this.#answerBytes)
      this.#answer.excerpt = Buffer.concat(this.#kept).toString("utf8", 0, this.#keepBytes);
    if (this.#answer?.whole) this.#answer.whole.bytes = Buffer.concat(this.#kept).subarray(0, this.#wholeBytes);
    this.#resolve?.(this.#answer ?? otherwise);
    this.#resolve = undefined;
  }
}
