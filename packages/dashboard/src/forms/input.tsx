import type { JSX } from "preact";
import { type Field, kindOf, textOf } from "./field.ts";

interface Props {
  field: Field;
  initial: object;
  /** Keeps the ids of two forms apart. */
  form: string;
  isBlamed?: boolean;
}

export function Input({ field, initial, form, isBlamed }: Props): JSX.Element {
  const { name, label, choices, example, hint, isRequired } = field;
  const [id, text, { input }] = [`${form}-${name}`, textOf(field, initial), kindOf(field)];
  const described = [hint && `${id}-hint`, isBlamed && `${form}-error`].filter(Boolean).join(" ");
  const common = {
    id,
    name,
    required: isRequired,
    "aria-invalid": isBlamed,
    "aria-describedby": described || undefined,
  };
  const typed = {
    ...common,
    defaultValue: text,
    placeholder: field.usual ?? example,
    autocomplete: "off",
    spellcheck: false,
  };
  return (
    <div class={`field ${input}`}>
      <label for={id}>{label}</label>
      {choices ? (
        <select {...common}>
          {choices.map(([value = "", words]) => (
            <option key={value} value={String(value)} {...{ defaultSelected: String(value) === text }}>
              {words}
            </option>
          ))}
        </select>
      ) : input === "textarea" ? (
        <textarea {...typed} rows={3} />
      ) : (
        <input {...typed} type={input as "text"} />
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}
