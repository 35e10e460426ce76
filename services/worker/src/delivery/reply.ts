import type { ErrorClass } from "@belfry/shared/model";

/** What came of sending. */
export type Reply =
  /** `body` is that of a 2xx, where it was asked for and came whole. */
  | {
      kind: "answered";
      status: number;
      retryAfter?: string;
      belfryRetry?: string;
      snooze?: string;
      excerpt?: string;
      body?: string;
      /** Where it was asked for: its headers, and the start of its body. */
      whole?: { headers: Record<string, string | string[] | undefined>; bytes?: Buffer };
    }
  | { kind: "published" }
  | { kind: "failed"; errorClass: ErrorClass; error: string }
  /** The worker lost the lease or is stopping. It is no fault of the target's, and uses no attempt. */
  | { kind: "withdrawn" };

/** How the owner of an attempt reaches a send in progress. Far cheaper than an AbortSignal for each. */
export interface SendControl {
  /** Asked at the last moment before bytes leave. */
  maySend(): boolean;
  /** Told when they do. */
  onSend?: () => void;
  /** Set by the sender. */
  withdraw?: () => void;
}
