import type { Task } from "./types.ts";

export type ErrorCode =
  | "invalid_json"
  | "invalid_request"
  | "too_many_queues"
  | "unauthorized"
  | "forbidden"
  | "foreign_origin"
  | "not_found"
  | "queue_not_found"
  | "task_not_found"
  | "schedule_not_found"
  | "key_not_found"
  | "method_not_allowed"
  | "id_in_use"
  | "task_scheduled"
  | "task_running"
  | "task_finished"
  | "queue_not_empty"
  | "group_not_empty"
  | "payload_gone"
  | "after_unknown"
  | "after_cycle"
  | "not_pull"
  | "attempt_over"
  | "not_a_test_clock"
  | "advance_unfinished"
  | "version_mismatch"
  | "too_large"
  | "queue_full"
  | "quota_exceeded"
  | "internal_error"
  | "store_unavailable"
  | "overloaded"
  | "store_full";

export interface Problem {
  status: number;
  code: ErrorCode;
  detail: string;
  errors?: { path: string; message: string }[];
  task?: Task;
  retryAfterMs?: number;
}

/** Belfry answered with an error. */
export class BelfryError extends Error {
  override readonly name = "BelfryError";
  readonly status: number;
  readonly code: ErrorCode;
  readonly errors: { path: string; message: string }[];
  /** The stored task, where the error is a conflict with it. */
  readonly task: Task | undefined;
  /** Where the key has spent its rate: how long until it has room again. */
  readonly retryAfterMs: number | undefined;
  /** After a `create`: the id to try again with. */
  taskId?: string;

  constructor({ status, code, detail, errors = [], task, retryAfterMs }: Problem) {
    super(detail);
    this.status = status;
    this.code = code;
    this.errors = errors;
    this.task = task;
    this.retryAfterMs = retryAfterMs;
  }
}

/** No answer came from Belfry, so a change may or may not have been made. */
export class ConnectionError extends Error {
  override readonly name = "ConnectionError";
  /** After a `create`: the id to try again with. */
  taskId?: string;
}

/** Whether the same request may succeed later. */
export const mayPass = (error: unknown): boolean =>
  error instanceof ConnectionError ||
  (error instanceof BelfryError && (error.status >= 500 || error.retryAfterMs !== undefined));

/** Belfry would refuse the same content again. */
export const isRefusedContent = (error: unknown): boolean =>
  error instanceof BelfryError && (error.status === 400 || error.status === 413);

export interface ItemResult {
  id: string;
  /** 201 where it was created, and 200 where it was there already. 0 where no answer came. */
  status: number;
  error?: BelfryError | ConnectionError;
}

/** Some items of a batch failed. The others were stored. */
export class BatchError extends Error {
  override readonly name = "BatchError";
  /** One for each item, in order. */
  readonly results: ItemResult[];
  readonly failures: { index: number; id: string; error: BelfryError | ConnectionError }[];

  constructor(results: ItemResult[]) {
    const failures = results.flatMap(({ id, error }, index) => (error ? [{ index, id, error }] : []));
    super(
      `${failures.length} of ${results.length} failed, the first at index ${failures[0]?.index}: ${failures[0]?.error.message}`,
    );
    this.results = results;
    this.failures = failures;
  }
}
