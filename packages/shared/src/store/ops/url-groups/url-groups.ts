// QStash's named lists of URLs.
import { limits } from "@belfry/shared/model";
import { metaScript, readJson, readList, type Store } from "../../runtime/index.ts";

const save = metaScript<object, "saved" | "stale" | "too-many">("save-url-group", { acknowledges: true });

export interface UrlGroup {
  name: string;
  createdAt: number;
  updatedAt: number;
  endpoints: { name?: string; url: string }[];
}

/** With no `after`, it removes the group. */
export const saveUrlGroup = (store: Store, name: string, before: UrlGroup | undefined, after: UrlGroup | undefined) =>
  save(store, { name, ifDocument: JSON.stringify(before), document: JSON.stringify(after), most: limits.urlGroups });

export const readUrlGroup = (store: Store, name: string): Promise<UrlGroup | undefined> =>
  readJson(store, "hget", store.keys.meta("url_groups"), name);

export const urlGroupNames = (store: Store): Promise<string[]> =>
  readList(store, "hkeys", store.keys.meta("url_groups"));
