import type { After, Waiting } from "./after.ts";
import type { Duration } from "./duration.ts";
import type { Hours } from "./hours.ts";
import type { QStashFacts } from "./qstash.ts";
import type { Retry } from "./retry.ts";

/** In the order of a task's life. A record stores the position, so the list can only grow at its end. */
export const STATES = ["scheduled", "running", "succeeded", "dead", "cancelled", "expired"] as const;
export type State = (typeof STATES)[number];

/** Stored by position too. */
export const END_REASONS = [
  "exhausted",
  "refused",
  "interrupted",
  "forbidden",
  "expired",
  "cancelled",
  "dependency",
] as const;
export type EndReason = (typeof END_REASONS)[number];

/** In the order in which their tasks start. */
export const PRIORITIES = [1, 2, 3, 4, 5];
export const DEFAULT_PRIORITY = 3;

export const CHANGES = ["cancel", "move", "replace", "redrive", "replay"] as const;

export const METHODS = ["POST", "PUT", "PATCH", "DELETE", "GET"] as const;

/** Where a token endpoint wants the client's id and secret: in Basic, form-encoded or as they are, or in the form. */
export const OAUTH2_AUTHS = ["basic", "basic-raw", "form"] as const;

/** The client credentials grant. */
export interface OAuth2 {
  tokenUrl: string;
  clientId: string;
  clientSecret: string;
  scope?: string;
  audience?: string;
  auth?: (typeof OAUTH2_AUTHS)[number];
  /** Further fields of the form. */
  params?: Record<string, string>;
}

/** In PEM. */
export interface Tls {
  ca?: string;
  cert?: string;
  key?: string;
}

export interface HttpTarget {
  url: string;
  method?: (typeof METHODS)[number];
  headers?: Record<string, string>;
  /** Only a queue's or a group's target has these two. */
  oauth2?: OAuth2;
  tls?: Tls;
}

export interface TopicTarget {
  topic: string;
  key?: string;
  headers?: Record<string, string>;
}

export type Target = HttpTarget | TopicTarget;

/** Where a task, a schedule and a queue have one. */
export const TARGETS = ["target", "onFailure", "onSuccess"] as const;

/** A W3C trace context. */
export interface Trace {
  traceparent?: string;
  tracestate?: string;
}

/** What a task says about its own delivery. Whatever is absent comes from its queue when an attempt starts. */
export interface Spec extends Trace {
  /** It has at most one of these two. Scripts find that at the start of its JSON. */
  target?: Target;
  path?: string;
  retry?: Retry;
  timeout?: Duration;
  expiresAfter?: Duration;
  /** As it was created, and absent for the default. A task's may have been changed since. */
  priority?: number;
  hours?: Hours;
  after?: After;
  /** Present when the payload is a `body`, which is sent as it is. */
  contentType?: string;
  /** That body is kept as base64, and sent as its bytes. */
  isBase64?: true;
  onFailure?: Target;
  onSuccess?: Target;
  qstash?: QStashFacts;
  /** Marks a task that Belfry made to report another's end, and says where the report goes. */
  notice?: "topic" | "onFailure" | "onSuccess";
  /** The notice is about this group, and its payload is its body. */
  aboutGroup?: string;
  /** Tells a notice's queue from a later one of the same name, whatever the clock has done. A queue that is as format 2 left it gives none. */
  queueCreatedAtMs?: number;
}

export type When = { runAtMs: number } | { delayMs: number };

/** All that spans and logs say of a failure. An error's text may quote a payload, so only the task's history has that. */
export type ErrorClass =
  | "status"
  | "timeout"
  | "connection"
  | "tls"
  | "token"
  | "kafka"
  | "forbidden"
  /** The task cannot be sent with the settings that its queue or its worker has. */
  | "settings"
  /** The worker has run out of files, ports or memory. */
  | "shortage"
  /** By the holder of an open attempt. */
  | "reported";

export interface Attempt {
  startedAtMs: number;
  durationMs: number;
  status?: number;
  error?: string;
  /** The start of a failed reply. */
  response?: string;
}

/** What is to become of a task after an attempt. */
export type Verdict =
  | { kind: "succeeded" }
  | { kind: "retry"; waitMs: number }
  | ({ kind: "snoozed" } & ({ waitMs: number } | { atMs: number }))
  /** Its receiver has taken it over, and will report. */
  | { kind: "open"; leaseMs: number }
  | { kind: "dead"; reason: "exhausted" | "refused" | "forbidden" };

export interface Task {
  /** Its full id: see group.ts. */
  id: string;
  state: State;
  version: string;
  webhookId: string;
  runAtMs: number;
  createdAtMs: number;
  /** When the next attempt is due: `runAtMs`, unless a retry, a snooze or a redrive set it. */
  dueAtMs: number;
  /** Absent for the default. */
  priority?: number;
  /** The rule that holds it. */
  waitsOn?: "group" | "slots" | "hours" | "tasks" | "bundle";
  /** Until when that rule, or its hours, keep it waiting. */
  heldUntilMs?: number;
  /** When its hours opened, or its bundle could leave. It is not late before that. */
  freeFromMs?: number;
  after?: Waiting;
  /** The watches through which other tasks wait for it. */
  watches?: string[];
  /** It has started in an ordered group, which waits for it whenever it is due. */
  staysFirst?: boolean;
  /** It was started in the bundle of an earlier task of its group. */
  rides?: "in-order" | "freely";
  /** Until when its group's rate holds it back, or when its group let it go. */
  letGoAtMs?: number;
  finishedAtMs?: number;
  endReason?: EndReason;
  /** Attempts that have a result. */
  attemptsEnded: number;
  /** An attempt has started and has no result yet: it is running, or was interrupted and will repeat. */
  inAttempt: boolean;
  /** A forced cancel waits for that attempt. */
  cancelAsked: boolean;
  /** It replaced a task whose attempt was in progress, and that has not reported yet. This is the end of its lease. */
  blockedUntilMs?: number;
  history: Attempt[];
  /** The last request that changed it. `key` is null where there are no keys. */
  changedBy?: { action: (typeof CHANGES)[number]; atMs: number; key: string | null };
  /** Its last attempt ended in a snooze. */
  isSnoozed: boolean;
  /** As JSON text, from its last open attempt. A large result is absent unless it was asked for. */
  progress?: string;
  result?: string;
  /** The start of the answer with which it succeeded, in a queue that keeps those. It is stored as a result is. */
  response?: string;
  tags: string[];
  spec: Spec;
  /** Empty when there is none, when it was dropped, and when a large one was not asked for. */
  payload: Buffer;
  /** Its payload is large, and so stored beside the record. Once that has been dropped, this is about its result. */
  payloadApart: boolean;
  payloadOmitted: boolean;
  /** A final cancel has closed its id: while it is kept, no request creates another task under it. */
  closesId: boolean;
}

/** Of a request. An attempt in a pull queue has none by default. */
export const DEFAULT_TIMEOUT: Duration = "30s";
