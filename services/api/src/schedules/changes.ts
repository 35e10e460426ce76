import { compactJson, Problem } from "@belfry/shared/input";
import { changedPaths, TARGETS } from "@belfry/shared/model";
import { openHeaders, readQueue, readSchedule, type Store } from "@belfry/shared/store";
import { revise, type ScheduleDraft } from "./revise.ts";

/** All that a PUT sets, with its secrets. */
function definitionOf({ schedule, spec, tags, payload }: Omit<ScheduleDraft, "id" | "onlyIfFree">): object {
  const { kind, rule, dialect, timezone, startAtMs, endAtMs, maxRuns, overlap, misfire } = schedule;
  const isJson = spec.contentType === undefined && payload !== "";
  return {
    [kind]: rule,
    ...{ dialect, timezone, startAt: startAtMs, endAt: endAtMs, maxRuns, overlap, misfire },
    ...spec,
    tags: tags.length > 0 ? tags.toSorted() : undefined,
    payload: isJson ? compactJson(payload) : undefined,
    isBase64: undefined,
    [spec.isBase64 ? "bodyBase64" : "body"]: spec.contentType && payload,
  };
}

/** The paths of the fields that a PUT would change. */
export async function scheduleChanges(store: Store, queue: string, draft: ScheduleDraft): Promise<string[]> {
  const old = await readSchedule(store, queue, draft.schedule.id);
  const revised = revise(old?.schedule, draft.schedule, Math.floor(store.clock.nowMs()));
  if (revised instanceof Problem) throw revised;
  if (revised === "unchanged") return [];
  if (!old) return changedPaths({}, definitionOf(draft));
  const [document, spec] = [await readQueue(store, queue), { ...old.spec }];
  for (const name of TARGETS) spec[name] = openHeaders(document, spec[name]);
  return changedPaths(definitionOf({ ...old, spec, payload: String(old.payload) }), definitionOf(draft));
}
