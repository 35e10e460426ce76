import type { Attempt, Endpoint, Queue } from "@belfry/shared/model";
import type { Log, TargetGuard, Tracing } from "@belfry/shared/platform";
import type { Store } from "@belfry/shared/store";
import { KeyRates } from "./access/rates.ts";
import { Admission } from "./admission/admission.ts";
import { BatchTurns } from "./admission/batch-turns.ts";
import { Waits } from "./after/waits.ts";
import { Cursors } from "./http/cursor.ts";
import { type Survey, surveyor } from "./metrics/survey.ts";

/** What an api is given. */
export interface ApiParts {
  store: Store;
  guard: TargetGuard;
  /** Dead tasks are also reported to Kafka. */
  deadLetterTopic: boolean;
  /** Makes one attempt as a worker would, at a task that is stored nowhere. */
  sendTest(test: {
    queue: Queue;
    group: string;
    endpoint: Endpoint | undefined;
    payload: string;
    timeout: string;
  }): Promise<{ succeeded: boolean; webhookId: string; attempt: Attempt }>;
  adminKey?: string;
  /** Absent while spans are off. */
  tracing?: Tracing;
  log: Log;
}

/** What its routes share. */
export interface ApiContext extends ApiParts {
  cursors: Cursors;
  rates: KeyRates;
  admission: Admission;
  waits: Waits;
  batches: BatchTurns;
  /** Aborts when the api begins to stop. */
  stopping: AbortSignal;
  survey(): Promise<Survey>;
}

export function openContext(parts: ApiParts, stopping: AbortSignal): ApiContext {
  const rates = new KeyRates(parts.store);
  return {
    rates,
    ...parts,
    stopping,
    admission: new Admission(parts.store, parts.guard, rates),
    waits: new Waits(parts.store, parts.deadLetterTopic),
    batches: new BatchTurns(),
    cursors: new Cursors(parts.adminKey),
    survey: surveyor(parts.store),
  };
}
