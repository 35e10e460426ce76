import {
  type Census,
  keyOnEachNode,
  listMembers,
  type Member,
  memoryOf,
  type Store,
  takeCensus,
} from "@belfry/shared/store";

const REUSE_MS = 2000;

/** The figures of the whole store. */
export interface Survey {
  census: Census;
  members: Member[];
  memory: { usedBytes: number; limitBytes: number }[];
  nowMs: number;
}

export const memoryOfNodes = (store: Store): Promise<Survey["memory"]> =>
  Promise.all(keyOnEachNode(store).map((key) => memoryOf(store, key)));

/** Callers that come close together share one survey. */
export function surveyor(store: Store): () => Promise<Survey> {
  let latest: Promise<Survey> | undefined;
  const forget = (): void => {
    latest = undefined;
  };
  async function take(): Promise<Survey> {
    // Read first, so that the time which the census takes is not counted as lateness.
    const nowMs = store.clock.nowMs();
    const [census, members, memory] = await Promise.all([takeCensus(store), listMembers(store), memoryOfNodes(store)]);
    return { census, members, memory, nowMs };
  }
  return () => {
    latest ??= take().finally(() => setTimeout(forget, REUSE_MS).unref());
    return latest;
  };
}
