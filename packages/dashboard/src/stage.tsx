import { type ComponentChildren, createContext, Fragment, type JSX } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { inPlainWords } from "./forms/errors.ts";

/** Where actions happen: one at a time, with one dialog and one place for what came of it. */
interface Stage {
  /** A text that the action answers is shown, and so is an error, unless `takeError` answers that it has shown it. */
  run(action: () => unknown, takeError?: (error: Error) => boolean): Promise<void>;
  /** The dialog keeps what it was given, however the page behind it changes. */
  open(dialog: JSX.Element): void;
  isBusy: boolean;
  /** It counts up after each action, so that every view reads again. */
  changes: number;
}

const NOTHING_CHANGED = Symbol();

const StageContext = createContext<Stage | undefined>(undefined);

export const useStage = (): Stage => useContext(StageContext) as Stage;

/** An action can be over, and its button be another, before a double click's second half or a held key's repeat. */
function ignoreEcho(event: MouseEvent | KeyboardEvent): void {
  const isEcho = "key" in event ? event.repeat && event.key === "Enter" : event.detail > 1;
  if (!isEcho || !(event.target as Element).closest("button, input")) return;
  event.preventDefault();
  event.stopPropagation();
}

export function WithStage({ children }: { children: ComponentChildren }): JSX.Element {
  const running = useRef(false);
  const [isBusy, setBusy] = useState(false);
  const [changes, setChanges] = useState(0);
  const [outcome, setOutcome] = useState<{ text: string; isError?: boolean; hash: string }>();
  const [dialog, setDialog] = useState<{ element: JSX.Element; number: number }>();

  useEffect(() => {
    function leave(): void {
      setDialog(undefined);
      setOutcome((last) => (last?.hash === location.hash ? last : undefined));
    }
    const gone = new AbortController();
    addEventListener("hashchange", leave, { signal: gone.signal });
    addEventListener("click", ignoreEcho, { capture: true, signal: gone.signal });
    addEventListener("keydown", ignoreEcho, { capture: true, signal: gone.signal });
    return () => gone.abort();
  }, []);

  const run: Stage["run"] = async (action, takeError) => {
    if (running.current) return;
    running.current = true;
    setBusy(true);
    setOutcome(undefined);
    let text: unknown;
    try {
      text = await action();
      if (typeof text === "string") setOutcome({ text, hash: location.hash });
    } catch (error) {
      if (!takeError?.(error as Error))
        setOutcome({ text: inPlainWords(error as Error), isError: true, hash: location.hash });
    }
    running.current = false;
    setBusy(false);
    if (text !== NOTHING_CHANGED) setChanges((before) => before + 1);
  };
  const open: Stage["open"] = (element) => setDialog((last) => ({ element, number: (last?.number ?? 0) + 1 }));

  return (
    <StageContext.Provider value={{ run, open, isBusy, changes }}>
      {children}
      <Fragment key={dialog?.number}>{dialog?.element}</Fragment>
      <aside class="outcome" aria-label="Outcome" aria-live="polite">
        {outcome && (
          <div class={`notice ${outcome.isError ? "bad" : "good"}`}>
            <p tabIndex={-1} role={outcome.isError ? "alert" : "status"}>
              {outcome.text}
            </p>
            <button type="button" onClick={() => setOutcome(undefined)}>
              Dismiss
            </button>
          </div>
        )}
      </aside>
    </StageContext.Provider>
  );
}

interface ButtonProps {
  children: ComponentChildren;
  /** Tells it from the same button of other rows. */
  about?: string;
  class?: "primary";
  isBlocked?: boolean;
  does?(): unknown;
  opens?(): JSX.Element | Promise<JSX.Element>;
}

/** It is never `disabled`, which would take the focus from it. */
export function Button({ children, about, class: kind, isBlocked, does, opens }: ButtonProps): JSX.Element {
  const { run, open, isBusy } = useStage();
  async function openDialog(): Promise<symbol> {
    const [hash, dialog] = [location.hash, await opens?.()];
    // Over another view, it would be taken for that one's.
    if (dialog && hash === location.hash) open(dialog);
    return NOTHING_CHANGED;
  }
  return (
    <button type="button" class={kind} aria-disabled={isBusy || isBlocked} onClick={() => run(does ?? openDialog)}>
      {children}
      {about && <span class="unseen"> {about}</span>}
    </button>
  );
}
