import { compactJson, Problem } from "@belfry/shared/input";
import { changedPaths } from "@belfry/shared/model";
import { openHeaders, readQueue, readSchedule, type Store } from "@belfry/shared/store";
import { revise, type ScheduleDraft } from "./revise.ts";

/** All that a PUT sets, with its secrets. */
function definitionOf({ schedule, spec, tags, payload }: Omit<ScheduleDraft, "onlyIfFree">): object {
  const { kind, rule, dialect, timezone, startAtMs, endAtMs, maxRuns, overlap, misfire } = schedule;
  const isJson = spec.contentType === undefined && payload !== "";
  return {
    [kind]: rule,
    ...{ dialect, timezone, startAt: startAtMs, endAt: endAtMs, maxRuns, overlap, misfire },
    ...spec,
    tags: tags.length > 0 ? tags.toSorted() : undefined,
    payload: isJson ? compactJson(payload) : undefined,
    body: spec.contentType && payload,
  };
}

/** The paths of the fields that a PUT would change. */
export async function scheduleChanges(store: Store, queue: string, draft: ScheduleDraft): Promise<string[]> {
  const old = await readSchedule(store, queue, draft.schedule.id);
  const revised = revise(old?.schedule, draft.schedule, Math.floor(store.clock.nowMs()));
  if (revised instanceof Problem) throw revised;
  if (revised === "unchanged") return [];
  if (!old) return changedPaths({}, definitionOf(draft));
  const spec = { ...old.spec, target: openHeaders(await readQueue(store, queue), old.spec.target) };
  return changedPaths(definitionOf({ ...old, spec, payload: String(old.payload) }), definitionOf(draft));
}
