import type { Usage } from "@belfry/shared/platform";
import {
  type Census,
  type Failures,
  keyOnEachNode,
  listMembers,
  type Member,
  readFailures,
  type Store,
  takeCensus,
  usageOfNode,
} from "@belfry/shared/store";

const REUSE_MS = 2000;

/** The figures of the whole store. */
export interface Survey {
  census: Census;
  failures: Map<string, Failures>;
  members: Member[];
  usage: Usage[];
  nowMs: number;
}

export const usageOfNodes = (store: Store): Promise<Usage[]> =>
  Promise.all(keyOnEachNode(store).map((key) => usageOfNode(store, key)));

/** Those that a running poller uses besides the store. */
export const serversOf = (members: Member[]): object[] =>
  (["Kafka", "etcd"] as const).flatMap((name) => {
    const [reachedBy = 0, missedBy = 0] = [true, false].map(
      (isUp) => members.filter(({ reaches }) => reaches?.[name] === isUp).length,
    );
    return reachedBy + missedBy > 0 ? { name, reachedBy, missedBy } : [];
  });

/** Callers that come close together share one survey. */
export function surveyor(store: Store): () => Promise<Survey> {
  let latest: Promise<Survey> | undefined;
  const forget = (): void => {
    latest = undefined;
  };
  async function take(): Promise<Survey> {
    // Read first, so that the time which the census takes is not counted as lateness.
    const nowMs = store.clock.nowMs();
    const [census, failures, members, usage] = await Promise.all([
      takeCensus(store),
      readFailures(store),
      listMembers(store),
      usageOfNodes(store),
    ]);
    return { census, failures, members, usage, nowMs };
  }
  return () => {
    latest ??= take().finally(() => setTimeout(forget, REUSE_MS).unref());
    return latest;
  };
}
