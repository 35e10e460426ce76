import { DEFAULT_PRIORITY, type Ref } from "@belfry/shared/model";

/** As refs.lua writes them. Only the id may have spaces. */
export const readRefs = (text: string | undefined): Ref[] => (text ? text.split("\n").map(readRef) : []);

/** As host.lua names it. */
export const hostLine = ({ host, priority }: HostLine): string => `${priority}${host}`;

/** One priority's tasks for one host. */
export interface HostLine {
  host: string;
  priority: number;
}

function readRef(line: string): Ref {
  const dueAt = line.indexOf(" ") + 1;
  const hostAt = line.indexOf(" ", dueAt) + 1;
  const idAt = line.indexOf(" ", hostAt) + 1;
  const priority = Number(line[hostAt]);
  return {
    id: line.slice(idAt),
    version: line.slice(0, dueAt - 1),
    dueAtMs: Number(line.slice(dueAt, hostAt)),
    priority: priority === DEFAULT_PRIORITY ? undefined : priority,
    host: line.slice(hostAt + 1, idAt - 1) || undefined,
  };
}
