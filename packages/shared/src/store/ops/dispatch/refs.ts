import type { Ref } from "@belfry/shared/model";

/** As refs.lua writes them. Only the id may have spaces. */
export const readRefs = (text: string | undefined): Ref[] => (text ? text.split("\n").map(readRef) : []);

function readRef(line: string): Ref {
  const dueAt = line.indexOf(" ") + 1;
  const hostAt = line.indexOf(" ", dueAt) + 1;
  const idAt = line.indexOf(" ", hostAt) + 1;
  return {
    id: line.slice(idAt),
    version: line.slice(0, dueAt - 1),
    dueAtMs: Number(line.slice(dueAt, hostAt)),
    host: line.slice(hostAt, idAt - 1) || undefined,
  };
}
