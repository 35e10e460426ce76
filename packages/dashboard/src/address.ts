import { useEffect, useState } from "preact/hooks";

export interface Address {
  path: string[];
  query: Record<string, string>;
}

/** Views are named after the #, so that the api needs only one page. */
export function link(path: string[], query: Record<string, string | undefined> = {}): string {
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

export function go(hash: string): void {
  location.hash = hash;
}

function current(): Address {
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
