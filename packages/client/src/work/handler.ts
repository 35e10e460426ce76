import type { Typed } from "../schema.ts";
import type { Duration, TakenTask, When } from "../types.ts";

export interface HandlerContext {
  /** Aborts when the task is cancelled with force or replaced, when its `timeout` has passed, or when the lease is lost. */
  signal: AbortSignal;
  /** The task shows it within about a second. Any JSON up to 1 KiB. */
  progress(value: unknown): void;
}

/** What it returns is the task's result, and a throw is a failed attempt. */
export type Handler<Payload = unknown> = (task: Typed<TakenTask, Payload>, context: HandlerContext) => unknown;

export interface WorkOptions {
  /** How many handlers run at once. 1 by default. */
  concurrency?: number;
  /** When it aborts, no more tasks are taken, and the work ends once those in hand have. */
  signal?: AbortSignal;
  /** By default, the queue's. */
  lease?: Duration;
  /** Hears of trouble that the work rides out, such as an outage or a refused result. `console.error` by default. */
  onError?(error: Error, task?: TakenTask): void;
}

/** Thrown by a handler, it schedules the task again and uses no attempt. */
export class Snooze extends Error {
  override readonly name = "Snooze";
  readonly when: When;

  /** A duration alone is a `delay`. */
  constructor(when: When | Duration) {
    super("The handler put its task off.");
    this.when = typeof when === "string" ? { delay: when } : when;
  }
}

/** Thrown by a handler, it ends the task as dead, with no retry. */
export class GiveUp extends Error {
  override readonly name = "GiveUp";
}
