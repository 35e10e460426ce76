export interface Batching<Group, Item, Result> {
  keyOf(group: Group): string;
  maxItems: number;
  /** A batch closes before it passes `max` bytes. An item that is larger goes alone. */
  bytes?: { max: number; of(item: Item): number };
  /** Each call may wait `msOf` it for more, unless `untilItems` have come by then. */
  linger?: { msOf(item: Item): number; untilItems: number };
  /** Answers one result for each item, in order. */
  run(group: Group, items: Item[]): Promise<Result[]>;
}

interface Batch<Group, Item, Result> {
  group: Group;
  items: Item[];
  bytes: number;
  results: Promise<Result[]>;
  settle(results: Promise<Result[]>): void;
}

/** While batches are being run: the flushes that they have asked for. The turn is over, so those need not wait for the next. */
let following: (() => void)[] | undefined;

function endTurn(flush: () => void): void {
  following = [flush];
  for (const next of following) next();
  following = undefined;
}

/** Joins the calls made in one turn of the event loop into bounded batches, one for each group. */
export function coalesce<Group, Item, Result>(
  batching: Batching<Group, Item, Result>,
): (group: Group, item: Item) => Promise<Result> {
  const open = new Map<string, Batch<Group, Item, Result>>();
  let waiting: Batch<Group, Item, Result>[] = [];

  let items = 0;
  let lingering: NodeJS.Timeout | undefined;
  let flushAtMs = Number.POSITIVE_INFINITY;

  function flushWithin(ms: number): void {
    const atMs = ms > 0 ? performance.now() + ms : Number.NEGATIVE_INFINITY;
    if (atMs >= flushAtMs) return;
    flushAtMs = atMs;
    clearTimeout(lingering);
    if (ms > 0) lingering = setTimeout(() => endTurn(flush), ms);
    else if (following) following.push(flush);
    else setImmediate(() => endTurn(flush));
  }

  function flush(): void {
    flushAtMs = Number.POSITIVE_INFINITY;
    items = 0;
    const batches = waiting;
    waiting = [];
    open.clear();
    for (const batch of batches) batch.settle(run(batch));
  }

  /** Async, so that a throw fails only its own batch, as a rejection does. */
  async function run({ group, items }: Batch<Group, Item, Result>): Promise<Result[]> {
    return batching.run(group, items);
  }

  function begin(key: string, group: Group): Batch<Group, Item, Result> {
    let settle!: (results: Promise<Result[]>) => void;
    const results = new Promise<Result[]>((resolve) => {
      settle = resolve;
    });
    const batch = { group, items: [], bytes: 0, results, settle };
    open.set(key, batch);
    waiting.push(batch);
    return batch;
  }

  return (group, item) => {
    const key = batching.keyOf(group);
    const bytes = batching.bytes?.of(item) ?? 0;
    let batch = open.get(key);
    if (!batch || batch.items.length >= batching.maxItems || batch.bytes + bytes > (batching.bytes?.max ?? 0)) {
      batch = begin(key, group);
    }
    const { linger } = batching;
    flushWithin(linger && ++items < linger.untilItems ? linger.msOf(item) : 0);
    batch.bytes += bytes;
    const index = batch.items.push(item) - 1;
    return batch.results.then((results) => results[index] as Result);
  };
}
