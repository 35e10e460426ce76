import type { Log, TargetGuard, Tracing } from "@belfry/shared/platform";
import type { Store } from "@belfry/shared/store";
import type { Admission } from "./admission/admission.ts";
import type { BatchTurns } from "./admission/batch-turns.ts";
import type { Cursors } from "./http/cursor.ts";
import type { Survey } from "./metrics/survey.ts";

export interface ApiContext {
  store: Store;
  guard: TargetGuard;
  cursors: Cursors;
  admission: Admission;
  batches: BatchTurns;
  /** Dead tasks are also reported to Kafka. */
  deadLetterTopic: boolean;
  /** Aborts when the api begins to stop. */
  stopping: AbortSignal;
  survey(): Promise<Survey>;
  /** Absent while spans are off. */
  tracing?: Tracing;
  log: Log;
}
