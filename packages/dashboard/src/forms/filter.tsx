import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { current, go, link, type Query } from "../address.ts";
import { type Field, textOf, textsOf } from "./field.ts";
import { Input } from "./input.tsx";

export const UNSETTLED =
  "The filter is not finished. Complete or clear it, and press Filter, before you act on these tasks.";

export interface Filter {
  form: JSX.Element;
  /** What the form shows is valid, and is what the view goes by. */
  isSettled: boolean;
  /** Throws unless it is so right now. */
  ensureSettled(): void;
  /** Applies what the form shows, with these on top. If that is not valid, it says so instead. */
  apply(more?: Query): void;
}

/** A form whose values live in the address. */
export function useFilter(fields: Field[], query: Query): Filter {
  const ref = useRef<HTMLFormElement>(null);
  const [isSettled, setSettled] = useState(true);

  // A half-typed date has an empty value and sends no input event. Only its validity tells.
  function check(): boolean {
    const form = ref.current as HTMLFormElement;
    const texts = textsOf(form);
    const isSo = form.checkValidity() && fields.every((one) => texts[one.name]?.trim() === textOf(one, query));
    setSettled(isSo);
    return isSo;
  }
  useEffect(() => void check(), []);

  function apply(more: Query = {}): void {
    const form = ref.current as HTMLFormElement;
    const texts = Object.entries(textsOf(form)).map(([name, text]) => [name, text.trim()]);
    if (form.reportValidity()) go(link(current().path, { ...Object.fromEntries(texts), ...more }));
  }

  return {
    apply,
    isSettled,
    ensureSettled() {
      if (!check()) throw new Error(UNSETTLED);
    },
    form: (
      <form
        ref={ref}
        class="filter"
        aria-label="Filter"
        onSubmit={(event) => [event.preventDefault(), apply()]}
        onInput={check}
        onKeyUp={check}
      >
        {fields.map((field) => (
          <Input key={field.name} form="filter" field={field} initial={query} />
        ))}
        <button type="submit" id="filter-apply">
          Filter
        </button>
      </form>
    ),
  };
}
