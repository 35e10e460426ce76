import { badField, fields, flag, Problem, Refusal, readName, readNewId } from "@belfry/shared/input";
import { fullId, groupOf, limits, ownId } from "@belfry/shared/model";
import type { Answer } from "../http/route.ts";

export const batchQuery = fields({
  dryRun: flag("Store nothing, and answer what would become of each item by itself.").optional(),
});

/** The full id of a PUT. Its body may repeat the id and the group, or be alone in naming the group. */
export function idInPath(named: string, body: { id?: string | null; group?: string | null }): string {
  const [id, group = body.group] = [ownId(named), groupOf(named)];
  const refusal = readNewId(id);
  if (refusal instanceof Refusal) throw badField("id", refusal.message);
  if ((body.id ?? id) !== id) throw badField("id", "differs from the id in the path; leave it out");
  if ((body.group ?? group) !== group) throw badField("group", "differs from the one in ?group=; leave it out");
  return fullId(id, group);
}

/**
 * Answers for every item of a batch, in order. `ids` has each one's id, or why it made no draft. `stored` has, for those
 * that made one, the total that it counts towards, or why it was not stored.
 */
export function batchAnswer<Total extends string>(
  items: unknown[],
  ids: (string | Problem)[],
  stored: (Total | Problem)[],
  totals: Record<Total | "failed", number>,
): Answer {
  if (stored.length > 0 && stored.every((result) => result instanceof Problem && result.status === 503))
    throw stored[0];

  let next = 0;
  const results = ids.map((own, position) => {
    const given =
      own instanceof Problem ? readName((items[position] as { id?: unknown } | null)?.id, limits.idBytes) : ownId(own);
    const id = JSON.stringify(given instanceof Refusal ? null : given);
    const total = own instanceof Problem ? own : (stored[next++] as Total | Problem);
    totals[total instanceof Problem ? "failed" : total]++;
    return total instanceof Problem
      ? `{"id":${id},"status":${total.status},"error":${total.json()}}`
      : `{"id":${id},"status":${total === "created" ? 201 : 200}}`;
  });
  return { status: 200, json: `${JSON.stringify(totals).slice(0, -1)},"results":[${results.join(",")}]}` };
}
