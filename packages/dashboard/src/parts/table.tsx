import type { ComponentChildren, JSX } from "preact";
import { type Name, taskLink } from "../address.ts";
import { count } from "../format.ts";
import type { Listed } from "./load.tsx";

const CUT = "The search stopped before its end, because too little matches. The command line goes all the way.";

interface Props<Item> extends Listed<Item> {
  /** By heading. One that ends in # holds numbers. */
  columns: Record<string, ((item: Item) => ComponentChildren) | false>;
  empty: ComponentChildren;
}

/** On a phone each row becomes a card, whose cells take their labels from `data-label`. */
export function Table<Item>({
  items,
  columns,
  empty,
  hasMore,
  more,
  isCut,
}: Omit<Props<Item>, "hasMore"> & { hasMore?: boolean }): JSX.Element {
  if (items.length === 0) return <p class="empty">{isCut ? CUT : empty}</p>;
  const shown = Object.entries(columns).flatMap(([name, cell]) =>
    cell ? [{ label: name.replace("#", ""), kind: name.endsWith("#") ? "number" : undefined, cell }] : [],
  );
  return (
    <>
      <table>
        <thead>
          <tr>
            {shown.map(({ label, kind }) => (
              <th key={label} scope="col" class={kind}>
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item, index) => (
            <tr key={(item as Partial<Name>).id ? taskLink(item as Name) : index}>
              {shown.map(({ label, kind, cell }) => (
                <td key={label} data-label={label} class={kind}>
                  {cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {isCut && <p class="muted">{CUT}</p>}
      {hasMore && (
        <p class="muted">
          These are the first {count(items.length)}.{" "}
          {more && (
            <button type="button" onClick={more}>
              Show more
            </button>
          )}
        </p>
      )}
    </>
  );
}
