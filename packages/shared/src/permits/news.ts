import { isFailure, type Queue } from "@belfry/shared/model";
import { askForPermits, type LimiterNews, type Result, type Store, wakeHolders } from "@belfry/shared/store";

export type Ending = NonNullable<Result["ended"]>;

/** Adds what a breaker must hear of an attempt. */
export function withEnding(news: LimiterNews, { verdict, attempt }: Ending): LimiterNews {
  if (isFailure(verdict)) return { ...news, failures: (news.failures ?? 0) + 1 };
  if (verdict.kind !== "succeeded") return news;
  return { ...news, failures: 0, successStartedAtMs: Math.max(news.successStartedAtMs ?? 0, attempt.startedAtMs) };
}

/** For open attempts, whose permits nobody holds. The breaker hears how they went, and whoever waits that there is room. */
export async function reportEndings(store: Store, { name, settings }: Queue, endings: Ending[]): Promise<void> {
  const request = { holder: "reports", held: 0, want: 0, oldestMs: 0, ...endings.reduce(withEnding, {}) };
  if (settings.breaker) await askForPermits(store, name, request);
  if (settings.concurrency) await wakeHolders(store, name);
}
