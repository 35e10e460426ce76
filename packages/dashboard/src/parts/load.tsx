import type { Belfry } from "@belfry/client";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { connect, PAGE_ITEMS, useSession } from "../session.ts";

const REFRESH_MS = 5000;
const SLOWEST_REFRESH_MS = 60_000;
const MOST_ITEMS = 1000;
/** A filter that matches little gives page after empty page. */
const MOST_REQUESTS = 40;

export interface Load<Value> {
  value?: Value;
  error?: Error;
  reload(): void;
}

/**
 * Reads now, when `inputs` change, and every few seconds while the page is in view, or with `once` until it has a value.
 * The last value stays meanwhile.
 */
export function useLoad<Value>(
  read: (signal: AbortSignal) => Promise<Value>,
  inputs: unknown[] = [],
  { once = false } = {},
): Load<Value> {
  const [state, setState] = useState<Omit<Load<Value>, "reload">>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    const left = new AbortController();
    let timer: number;
    async function refresh(isFirst = false): Promise<void> {
      let waitMs = REFRESH_MS;
      if (isFirst || !document.hidden) {
        const startMs = performance.now();
        const outcome = await read(left.signal).then(
          (value) => ({ value, error: undefined }),
          (error: Error) => ({ error }),
        );
        if (left.signal.aborted) return;
        setState((before) => ({ ...before, ...outcome }));
        if (once && !outcome.error) return;
        // A costly view that is left open takes a small share of the api's time.
        if (!outcome.error) waitMs = Math.min(Math.max(waitMs, 20 * (performance.now() - startMs)), SLOWEST_REFRESH_MS);
      }
      timer = window.setTimeout(refresh, waitMs);
    }
    void refresh(true);
    return () => {
      left.abort();
      clearTimeout(timer);
    };
  }, [round, ...inputs]);
  return { ...state, reload: () => setRound((before) => before + 1) };
}

export function Loaded<Value>({
  load,
  children,
}: {
  load: Load<Value>;
  children(value: Value): ComponentChildren;
}): JSX.Element {
  const { value, error, reload } = load;
  return (
    <>
      {error && (
        <p class="notice bad" role="alert">
          {error.message} {value !== undefined && "What is below may be out of date."}{" "}
          <button type="button" onClick={reload}>
            Try again
          </button>
        </p>
      )}
      {value === undefined
        ? !error && (
            <p class="empty" role="status">
              Loading…
            </p>
          )
        : children(value)}
    </>
  );
}

export interface Listed<Item> {
  items: Item[];
  hasMore: boolean;
  /** Absent where there are no more, or as many as a page should hold. */
  more?(): void;
  /** The search was given up before its end. */
  isCut?: boolean;
}

export function useList<Item>(list: (belfry: Belfry) => AsyncIterable<Item>): Load<Listed<Item>> {
  const { apiKey } = useSession();
  const [wanted, setWanted] = useState(PAGE_ITEMS);
  const more = wanted < MOST_ITEMS ? () => setWanted(Math.min(4 * wanted, MOST_ITEMS)) : undefined;
  async function read(signal: AbortSignal): Promise<Listed<Item>> {
    let requests = 0;
    const rationed: typeof fetch = (url, request) =>
      ++requests > MOST_REQUESTS ? Promise.reject(new Error("Too many pages.")) : fetch(url, request);
    const items: Item[] = [];
    try {
      for await (const item of list(connect({ apiKey, signal, fetch: rationed }))) {
        if (items.length === wanted) return { items, hasMore: true, more };
        items.push(item);
      }
    } catch (error) {
      if (requests <= MOST_REQUESTS) throw error;
    }
    return { items, hasMore: false, isCut: requests > MOST_REQUESTS };
  }
  return useLoad(read, [wanted]);
}
