import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useStage } from "../stage.tsx";
import { blamedFields, inPlainWords } from "./errors.ts";
import { type Filled, readFields, type Section, type Texts, textOf, textsOf } from "./field.ts";
import { Input } from "./input.tsx";

const SLOW_AFTER_MS = 3000;

interface Props {
  title: string;
  /** With none, it only shows something. */
  confirm?: string;
  isDangerous?: boolean;
  sections?: Section[];
  initial?: object;
  /** A text that it answers is shown on the page. The signal aborts when the dialog is closed. */
  submit?(filled: Filled, closed: AbortSignal): Promise<unknown>;
  /** Shown after the first section, and drawn anew as the user types. */
  live?(texts: Texts): ComponentChildren;
  children?: ComponentChildren;
}

function reveal(form: HTMLFormElement, name = ""): void {
  const input = form.elements.namedItem(name) as HTMLElement | null;
  input?.closest("details")?.setAttribute("open", "");
  input?.focus();
}

function StillWaiting(): JSX.Element {
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSlow(true), SLOW_AFTER_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <p class="muted" aria-live="polite">
      {isSlow && "Still waiting for Belfry. If you close this, what was sent may still take effect."}
    </p>
  );
}

/** It stays open, with the reason, when `submit` fails. */
export function Dialog(props: Props): JSX.Element | null {
  const { title, confirm, isDangerous, sections = [], initial = {}, submit, live, children } = props;
  const fields = sections.flatMap((section) => section.fields);
  const { run, isBusy } = useStage();
  const dialog = useRef<HTMLDialogElement>(null);
  const [isClosed, setClosed] = useState(false);
  const [error, setError] = useState<Error>();
  const [texts, setTexts] = useState(() => Object.fromEntries(fields.map((one) => [one.name, textOf(one, initial)])));
  const [closing] = useState(() => new AbortController());
  const stop = (): void => closing.abort(new Error("Stopped. What was done by then stays done."));
  useLayoutEffect(() => {
    dialog.current?.showModal();
    return stop;
  }, []);

  function send(event: JSX.TargetedEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = event.currentTarget;
    async function action(): Promise<unknown> {
      setError(undefined);
      const said = await submit?.(readFields(fields, textsOf(form), initial), closing.signal);
      dialog.current?.close();
      return said;
    }
    void run(action, (failure) => {
      setError(failure);
      reveal(form, blamedFields(failure, fields)[0]);
      return dialog.current?.open ?? false;
    });
  }

  if (isClosed) return null;
  const blamed = error ? blamedFields(error, fields) : [];
  const inputsOf = (section?: Section): JSX.Element => (
    <div class="fields">
      {section?.fields.map((field) => (
        <Input key={field.name} form="dialog" {...{ field, initial }} isBlamed={blamed.includes(field.name)} />
      ))}
    </div>
  );
  return (
    <dialog ref={dialog} onClose={() => [stop(), setClosed(true)]} aria-label={title}>
      <form onSubmit={send} onInput={({ currentTarget }) => setTexts(textsOf(currentTarget))}>
        <h2>{title}</h2>
        {children}
        {sections[0] && inputsOf(sections[0])}
        {live && <div aria-live="polite">{live(texts)}</div>}
        {sections.slice(1).map((section) => (
          <details key={section.title} open={section.isOpen}>
            <summary>{section.title}</summary>
            {inputsOf(section)}
          </details>
        ))}
        <footer>
          {error && (
            <p class="notice bad" role="alert" id="dialog-error">
              {inPlainWords(error, fields)}
            </p>
          )}
          {isBusy && confirm && <StillWaiting />}
          <div class="actions">
            <button type="button" onClick={() => dialog.current?.close()}>
              Close
            </button>
            {confirm && (
              <button type="submit" class={isDangerous ? "danger" : "primary"} aria-disabled={isBusy}>
                {confirm}
              </button>
            )}
          </div>
        </footer>
      </form>
    </dialog>
  );
}
