import { isRefusedContent, mayPass } from "../errors.ts";
import { bodyOf } from "../json.ts";
import type { TakenTask } from "../types.ts";
import type { Outbox } from "./outbox.ts";

/** A cancel is heard of at a heartbeat, so even a long lease has them this often. */
const LONGEST_INTERVAL_MS = 5000;
const PROGRESS_INTERVAL_MS = 1000;

/** Keeps one attempt's lease with heartbeats, and aborts `signal` when its handler should stop. */
export class Lease {
  /** By this process's clock, counted from when the last good heartbeat left. */
  untilMs: number;
  isLost = false;
  readonly #task: TakenTask;
  readonly #outbox: Outbox;
  readonly #onError: (error: Error) => void;
  readonly #stop = new AbortController();
  /** The handler is told to stop then, since Belfry counts the attempt as failed. */
  readonly #timeoutAtMs: number;
  #progress: unknown;
  #beatAtMs = performance.now();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isOver = false;

  constructor(task: TakenTask, outbox: Outbox, onError: (error: Error) => void) {
    this.#task = task;
    this.#outbox = outbox;
    this.#onError = onError;
    this.untilMs = this.#beatAtMs + task.leaseMs;
    this.#timeoutAtMs = this.#beatAtMs + (task.timeoutMs ?? Number.POSITIVE_INFINITY);
    this.#setTimer();
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  setProgress(value: unknown): void {
    const isTimerEarly = this.#progress !== undefined;
    this.#progress = value;
    if (!isTimerEarly) this.#setTimer();
  }

  end(): void {
    this.#isOver = true;
    clearTimeout(this.#timer);
  }

  #setTimer(): void {
    clearTimeout(this.#timer);
    if (this.#isOver) return;
    const longestMs = this.#progress === undefined ? LONGEST_INTERVAL_MS : PROGRESS_INTERVAL_MS;
    const atMs = Math.min(
      this.#beatAtMs + Math.min(this.#task.leaseMs / 4, longestMs),
      this.untilMs,
      this.#timeoutAtMs,
    );
    this.#timer = setTimeout(() => void this.#beat(), Math.max(0, Math.ceil(atMs - performance.now())));
  }

  /** The next one does not wait for this one's answer. */
  async #beat(): Promise<void> {
    const [sentAtMs, progress] = [performance.now(), this.#progress];
    if (sentAtMs >= this.#timeoutAtMs) return this.#timeOut();
    if (sentAtMs >= this.untilMs) return this.#lose(new Error("The lease has lapsed, so the task may run elsewhere."));
    [this.#beatAtMs, this.#progress] = [sentAtMs, undefined];
    this.#setTimer();
    const answer = await this.#outbox.send(this.#bodyWith(progress));
    if (this.#isOver) return;
    if (!(answer instanceof Error)) {
      this.untilMs = Math.max(this.untilMs, sentAtMs + this.#task.leaseMs);
      if (answer.cancelRequested) this.#stop.abort(new Error("The task was cancelled or replaced."));
    } else if (mayPass(answer)) {
      this.#progress ??= progress;
    } else if (isRefusedContent(answer)) {
      // The progress was refused, and the heartbeat with it.
      this.#onError(answer);
      if (progress !== undefined) await this.#beatWithoutProgress();
    } else {
      this.#lose(answer);
    }
  }

  /** The last heartbeat ends the attempt, should the api that began it have gone. */
  #timeOut(): void {
    void this.#outbox.send(this.#bodyWith(undefined));
    this.#lose(new Error(`The attempt has failed, since its timeout of ${this.#task.timeoutMs} ms has passed.`));
  }

  #beatWithoutProgress(): Promise<void> {
    this.#progress = undefined;
    return this.#beat();
  }

  #bodyWith(progress: unknown): string {
    const { token } = this.#task;
    try {
      return bodyOf({ token, progress });
    } catch (error) {
      this.#onError(error as Error);
      return bodyOf({ token });
    }
  }

  #lose(reason: Error): void {
    this.isLost = true;
    this.end();
    this.#stop.abort(reason);
  }
}
