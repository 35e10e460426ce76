import type { Belfry } from "@belfry/client";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { whyUnread } from "../forms/errors.ts";
import type { Field } from "../forms/field.ts";
import { connect, useSession } from "../session.ts";
import { useStage } from "../stage.tsx";

const REFRESH_MS = 5000;
const SLOWEST_REFRESH_MS = 60_000;

export interface Load<Value> {
  value?: Value;
  /** When the value came, by `performance.now`. */
  atMs?: number;
  error?: Error;
  reload(): void;
}

export interface Pace {
  /** Until it has a value. */
  once?: boolean;
  /** Otherwise a costly view is read less often, so that it takes a small share of the api's time. */
  everyMs?: number;
  timeoutMs?: number;
}

/** Reads now, when `inputs` change, and every few seconds while the page is in view. The last value stays meanwhile. */
export function usePoll<Value>(
  read: (signal: AbortSignal) => Promise<Value>,
  inputs: unknown[],
  { once, everyMs }: Pace = {},
): Load<Value> {
  const [state, setState] = useState<Omit<Load<Value>, "reload">>({});
  const [round, setRound] = useState(0);
  const reload = (): void => setRound((before) => before + 1);
  useEffect(() => {
    const left = new AbortController();
    let timer: number;
    async function refresh(): Promise<void> {
      const startMs = performance.now();
      const outcome = await read(left.signal).then(
        (value) => ({ value, atMs: performance.now(), error: undefined }),
        (error: Error) => ({ error }),
      );
      if (left.signal.aborted) return;
      setState((before) => ({ ...before, ...outcome }));
      if (once && !outcome.error) return;
      const fairMs = outcome.error ? 0 : Math.min(20 * (performance.now() - startMs), SLOWEST_REFRESH_MS);
      timer = window.setTimeout(refreshInView, everyMs ?? Math.max(REFRESH_MS, fairMs));
    }
    function refreshInView(): void {
      if (document.hidden) document.addEventListener("visibilitychange", refresh, { once: true, signal: left.signal });
      else void refresh();
    }
    void refresh();
    return () => {
      left.abort();
      clearTimeout(timer);
    };
  }, [round, ...inputs]);
  return { ...state, reload };
}

/** The same with the session's key, and again after each action. */
export function useLoad<Value>(
  read: (belfry: Belfry) => Promise<Value>,
  inputs: unknown[] = [],
  { timeoutMs = 15_000, ...pace }: Pace = {},
): Load<Value> {
  const [{ apiKey }, { changes }] = [useSession(), useStage()];
  return usePoll((signal) => read(connect({ apiKey, signal, timeoutMs })), [changes, ...inputs], pace);
}

interface Props<Value> {
  load: Load<Value>;
  /** Those of the filter, to name one that is wrong. */
  fields?: Field[];
  children(value: Value): ComponentChildren;
}

export function Loaded<Value>({ load: { value, error, reload }, fields, children }: Props<Value>): JSX.Element {
  return (
    <>
      {error && (
        <p class="notice bad" role="alert">
          {whyUnread(error, fields)} {value !== undefined && "What is below may be out of date."}{" "}
          <button type="button" onClick={reload}>
            Try again
          </button>
        </p>
      )}
      {value === undefined
        ? !error && (
            <p class="empty loading" role="status">
              Loading…
            </p>
          )
        : children(value)}
    </>
  );
}
