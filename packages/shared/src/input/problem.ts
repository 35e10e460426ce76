import { STATUS_CODES } from "node:http";

/** Every `code` that the api answers with, and its status. */
export const PROBLEMS = {
  invalid_json: 400,
  invalid_request: 400,
  too_many_queues: 400,
  unauthorized: 401,
  forbidden: 403,
  foreign_origin: 403,
  not_found: 404,
  queue_not_found: 404,
  task_not_found: 404,
  schedule_not_found: 404,
  key_not_found: 404,
  method_not_allowed: 405,
  id_in_use: 409,
  task_scheduled: 409,
  task_running: 409,
  task_finished: 409,
  after_unknown: 409,
  after_cycle: 409,
  queue_not_empty: 409,
  group_not_empty: 409,
  payload_gone: 409,
  not_pull: 409,
  attempt_over: 409,
  not_a_test_clock: 409,
  advance_unfinished: 409,
  version_mismatch: 412,
  too_large: 413,
  queue_full: 429,
  quota_exceeded: 429,
  internal_error: 500,
  store_unavailable: 503,
  overloaded: 503,
  store_full: 507,
} as const;

export interface FieldError {
  path: string;
  message: string;
}

/** An RFC 9457 problem document. Handlers throw it; it is no Error, because a stack would cost time and say nothing. */
export class Problem {
  readonly code: keyof typeof PROBLEMS;
  readonly status: number;
  readonly detail: string;
  readonly errors: FieldError[] | undefined;
  /** When the same request may pass, if that is known. */
  readonly retryAfterMs: number | undefined;
  readonly #taskJson: string | undefined;

  constructor(
    code: keyof typeof PROBLEMS,
    detail: string,
    more: { errors?: FieldError[]; taskJson?: string; retryAfterMs?: number } = {},
  ) {
    this.code = code;
    this.status = PROBLEMS[code];
    this.detail = detail;
    this.errors = more.errors;
    this.retryAfterMs = more.retryAfterMs;
    this.#taskJson = more.taskJson;
  }

  json(): string {
    const { status, code, detail, errors, retryAfterMs } = this;
    const title = STATUS_CODES[status];
    const json = JSON.stringify({ type: "about:blank", title, status, code, detail, errors, retryAfterMs });
    return this.#taskJson ? `${json.slice(0, -1)},"task":${this.#taskJson}}` : json;
  }
}

export function fieldsProblem(errors: FieldError[], code: Problem["code"] = "invalid_request"): Problem {
  const sentences = errors.slice(0, 3).map(({ path, message }) => (path ? `${path}: ${message}` : message));
  return new Problem(code, sentences.map((text) => (text.endsWith("?") ? text : `${text}.`)).join(" "), { errors });
}

export const badField = (path: string, message: string): Problem => fieldsProblem([{ path, message }]);
