/** One request, as its sender saw it. It was sent again until it had a definite answer. */
export interface Exchange {
  sentAtMs: number;
  answeredAtMs: number;
  status: number;
}

export interface Delivery {
  webhookId: string;
  /** 1 for the task as created, and 2 for its replacement. */
  revision: number;
  attempt: number;
  /** Its `webhook-timestamp`, so rounded down to a second. A busy receiver is slow to accept a new connection. */
  sentAtMs: number;
  atMs: number;
  /** Absent where the receiver never answered. */
  answeredAtMs?: number;
  status?: number;
  /** When the receiver began its answer, or the connection closed. */
  closedAtMs?: number;
}

export interface TaskHistory {
  id: string;
  group?: string;
  runAtMs: number;
  create: Exchange;
  change?: Exchange & { kind: "replace" | "move" | "cancel"; runAtMs: number; tries: number };
  deliveries: Delivery[];
  /** A poller found one of its leases lapsed. */
  wasRequeued?: boolean;
  /** What the api says at the end; absent if it has no such task. */
  finalState?: string;
}

export interface History {
  tasks: TaskHistory[];
  /** When a fault could cut an attempt off from its worker or the store. Only these excuse a repeat. */
  interruptions: { fromMs: number; toMs: number }[];
  timeoutMs: number;
  maxAttempts: number;
  /** Of the groups that have one of their own. The others are ordered. */
  concurrencies?: Record<string, number>;
}
