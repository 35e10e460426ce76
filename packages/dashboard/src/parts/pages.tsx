import type { Belfry, Listing, Page } from "@belfry/client";
import type { JSX } from "preact";
import { current, here } from "../address.ts";
import type { Field } from "../forms/field.ts";
import { type Load, Loaded, useLoad } from "./load.tsx";
import { type Columns, Table, type TableProps } from "./table.tsx";

const ROWS = 50;
/** A filter that matches little gives page after empty page. */
const MOST_REQUESTS = 10;
const MOST_REMEMBERED = 1000;

/** Cursors lead only forwards. This has the one before each, or "" for the first page. */
const cursorBefore = new Map<string, string>();

export interface Paged<Item> extends Load<Page<Item> & { from?: string }> {
  /** The parameter of the address that holds its cursor, so that a page can be reloaded, shared and come back to. */
  parameter: string;
}

export function usePage<Item>(
  list: (belfry: Belfry) => Pick<Listing<Item>, "page">,
  parameter = "cursor",
): Paged<Item> {
  const from = current().query[parameter];
  async function read(belfry: Belfry): Promise<Page<Item> & { from?: string }> {
    const items: Item[] = [];
    let cursor: string | null | undefined = from;
    for (let requests = 0; cursor !== null && items.length < ROWS && requests < MOST_REQUESTS; requests++) {
      const page: Page<Item> = await list(belfry).page({ cursor, limit: ROWS - items.length });
      items.push(...page.items);
      cursor = page.nextCursor;
    }
    if (cursorBefore.size >= MOST_REMEMBERED) cursorBefore.clear();
    if (cursor) cursorBefore.set(cursor, from ?? "");
    return { items, from, nextCursor: cursor ?? null };
  }
  return { ...useLoad(read, [from]), parameter };
}

interface Props<Item> extends Pick<TableProps<Item>, "keyOf" | "empty"> {
  page: Paged<Item>;
  columns: Columns<Item> | ((items: Item[]) => Columns<Item>);
  fields?: Field[];
}

export function PagedTable<Item>({ page, columns, fields, keyOf, empty }: Props<Item>): JSX.Element {
  const cursor = current().query[page.parameter];
  const before = cursor && cursorBefore.get(cursor);
  const turn = (label: string, to?: string): JSX.Element => (
    <a
      key={label}
      href={here({ [page.parameter]: to })}
      onClick={({ currentTarget }) => currentTarget.closest("section")?.scrollIntoView()}
    >
      {label}
    </a>
  );
  const nextCursor = page.value?.nextCursor;
  return (
    <>
      <Loaded load={page.value?.from === cursor ? page : { ...page, value: undefined }} fields={fields}>
        {({ items }) => (
          <Table
            {...{ items, keyOf }}
            columns={typeof columns === "function" ? columns(items) : columns}
            empty={nextCursor ? "Nothing so far. The next page searches on." : cursor ? "There are no more." : empty}
          />
        )}
      </Loaded>
      {(cursor || nextCursor) && (
        <p class="pager">
          {cursor && turn("First page")}
          {before && turn("Previous page", before)}
          {nextCursor && turn("Next page", nextCursor)}
        </p>
      )}
    </>
  );
}
