import { hash } from "node:crypto";
import { Problem, refuseSpent, type ScheduleInput, toTiming } from "@belfry/shared/input";
import { durationMs, placed, placedNow, type QStashFacts, type Schedule } from "@belfry/shared/model";
import { DIGEST_LENGTH, encodeSpec, forRules, isLargePayload } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import { type Draft, toDraft } from "../tasks/draft.ts";

/** A schedule that is valid in itself, as it would be if it were new. */
export interface ScheduleDraft extends Pick<Draft, "id" | "tags" | "spec" | "payload"> {
  schedule: Schedule;
  /** It may not replace a different one. */
  onlyIfFree: boolean;
}

export async function toScheduleDraft(
  context: ApiContext,
  id: string,
  input: ScheduleInput,
  onlyIfFree: boolean,
  qstash?: QStashFacts,
): Promise<ScheduleDraft> {
  const nowMs = Math.floor(context.store.clock.nowMs());
  const timing = await toTiming(input, nowMs);
  const draft = await toDraft(context, id, input, { qstash });
  if (draft instanceof Problem) throw draft;
  const { tags, spec, payload, compactPayload = payload } = draft;
  const schedule: Schedule = {
    ...timing,
    id,
    createdAtMs: nowMs,
    maxRuns: input.maxRuns ?? undefined,
    overlap: input.overlap === "skip" ? "skip" : undefined,
    misfire: input.misfire === "latest" ? undefined : (input.misfire ?? undefined),
    digest: hash("sha256", `${tags.toSorted().join("\n")}\0${encodeSpec(spec)}\0${compactPayload}`, "base64url").slice(
      0,
      DIGEST_LENGTH,
    ),
    expiresAfterMs: spec.expiresAfter && durationMs(spec.expiresAfter),
    forRules: forRules(spec),
    largePayloadBytes: isLargePayload(payload) ? Buffer.byteLength(payload) : undefined,
    paused: input.paused || undefined,
    runs: 0,
  };
  return { id, schedule, tags, spec, payload, onlyIfFree };
}

/** What a PUT makes of the stored schedule. The same rule keeps its place and its count of runs, and a new one begins now. */
export function revise(old: Schedule | undefined, given: Schedule, nowMs: number): Schedule | "unchanged" | Problem {
  const same = (...names: (keyof Schedule)[]): boolean => names.every((name) => old?.[name] === given[name]);
  const { createdAtMs, paused, lastRunAtMs, lastWasTriggered } = old ?? given;
  const revised = { ...given, createdAtMs, paused, lastRunAtMs, lastWasTriggered };
  if (old && same("kind", "rule", "dialect", "timezone", "startAtMs")) {
    if (same("endAtMs", "maxRuns", "overlap", "misfire", "digest")) return "unchanged";
    const kept = { ...revised, givenAtMs: old.givenAtMs, untilMs: old.untilMs, runs: old.runs };
    return old.nextRunAtMs === undefined ? placedNow(kept, nowMs) : placed(kept, old.nextRunAtMs - 1);
  }
  return refuseSpent(given, paused) ?? placedNow(revised, given.givenAtMs);
}
