import { useEffect, useState } from "preact/hooks";

export type Query = Record<string, string | undefined>;

export interface Address {
  path: string[];
  query: Query;
}

/** Views are named after the #, so that the api needs only one page. */
export function link(path: string[], query: Query = {}): string {
  const search = new URLSearchParams(
    Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1])),
  );
  return `#/${path.map(encodeURIComponent).join("/")}${search.size > 0 ? `?${search}` : ""}`;
}

/** What names a task or schedule. */
export interface Name {
  queue: string;
  id: string;
  group?: string;
}

export const taskLink = ({ queue, id, group }: Name): string => link(["queues", queue, "tasks", id], { group });
export const scheduleLink = ({ queue, id, group }: Name): string => link(["queues", queue, "schedules", id], { group });

export const groupLink = (queue: string, group: string): string => link(["queues", queue, "groups", group]);

/** Tells views apart, but not the pages of one list. */
export const viewKey = (path: unknown, query: Query): string =>
  JSON.stringify([path, Object.entries(query).filter(([name]) => !/cursor$/i.test(name))]);

/** The present view, with these parameters changed. */
export function here(changes: Query): string {
  const { path, query } = current();
  return link(path, { ...query, ...changes });
}

export function go(hash: string): void {
  location.hash = hash;
}

export function current(): Address {
  const [path = "", search] = location.hash.slice(1).split("?");
  try {
    return {
      path: path.split("/").filter(Boolean).map(decodeURIComponent),
      query: Object.fromEntries(new URLSearchParams(search)),
    };
  } catch {
    return { path: [path], query: {} };
  }
}

export function useAddress(): Address {
  const [address, setAddress] = useState(current);
  useEffect(() => {
    const follow = (): void => setAddress(current());
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return address;
}
