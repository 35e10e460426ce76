import type { ComponentChildren, JSX } from "preact";

/** By heading. One that ends in # holds numbers, and one that is false is left out. */
export type Columns<Item> = Record<string, ((item: Item) => ComponentChildren) | false>;

export interface TableProps<Item> {
  items: Item[];
  columns: Columns<Item>;
  /** Keeps a row, and the focus in it, with its item while the list changes. */
  keyOf?(item: Item): string;
  empty: ComponentChildren;
}

/** On a phone each row becomes a card, whose cells take their labels from `data-label`. */
export function Table<Item>({ items, columns, keyOf, empty }: TableProps<Item>): JSX.Element {
  if (items.length === 0) return <p class="empty">{empty}</p>;
  const shown = Object.entries(columns).flatMap(([name, cell]) =>
    cell ? [{ label: name.replace("#", ""), kind: name.endsWith("#") ? "number" : undefined, cell }] : [],
  );
  return (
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
          <tr key={keyOf?.(item) ?? index}>
            {shown.map(({ label, kind, cell }) => (
              <td key={label} data-label={label} class={kind}>
                {cell(item)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
