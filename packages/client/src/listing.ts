import type { Listing, Page } from "./types.ts";

export function listing<Item>(page: (from: { cursor?: string; limit?: number }) => Promise<Page<Item>>): Listing<Item> {
  async function* everyItem(): AsyncGenerator<Item> {
    let cursor: string | undefined;
    do {
      const { items, nextCursor } = await page({ cursor });
      yield* items;
      cursor = nextCursor ?? undefined;
    } while (cursor !== undefined);
  }
  return Object.assign(everyItem(), { page: (from = {}) => page(from) });
}
