import type { IncomingHttpHeaders } from "node:http";
import {
  badField,
  checked,
  documentedScheduleBatch,
  fields,
  flag,
  inGroup,
  newSchedule,
  nextRuns,
  Problem,
  preview,
  refuseNever,
  scheduleBatch,
  toTiming,
} from "@belfry/shared/input";
import { explain, fullId, isoTime, TARGETS } from "@belfry/shared/model";
import { openHeaders, readQueue, readSchedule } from "@belfry/shared/store";
import { batchAnswer, batchQuery, idInPath } from "../admission/batch.ts";
import type { InTurn } from "../admission/batch-turns.ts";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, answer, audited, QUEUE_PATH, type Request, type Route, route } from "../http/route.ts";
import { scheduleChanges } from "../schedules/changes.ts";
import type { Edited, ScheduleEditor } from "../schedules/editor.ts";
import { type ScheduleDraft, toScheduleDraft } from "../schedules/revise.ts";
import { aboutSchedule, scheduleJson } from "../schedules/view.ts";
import { asksForFreeId } from "../tasks/problems.ts";

export function putScheduleRoutes(context: ApiContext, editor: ScheduleEditor): Route[] {
  const { store, admission, batches, rates } = context;

  async function draftOfItem(item: unknown, headers: IncomingHttpHeaders): Promise<ScheduleDraft | Problem> {
    try {
      const input = checked(newSchedule, item);
      return input.id
        ? await toScheduleDraft(context, fullId(input.id, input.group), input, asksForFreeId(headers))
        : badField("id", "is required");
    } catch (error) {
      if (error instanceof Problem) return error;
      throw error;
    }
  }

  async function putBatch(
    { queue, headers, caller }: Request<unknown, unknown>,
    items: unknown[],
    inTurn: InTurn,
    dryRun?: boolean,
  ): Promise<Answer> {
    const { count, refusal } = await rates.takeForItems(caller, items.length);
    const drafts = await Promise.all(
      items.map((item, at) => (at < count ? draftOfItem(item, headers) : (refusal as Problem))),
    );
    const valid = drafts.filter((draft): draft is ScheduleDraft => !(draft instanceof Problem));
    const results = (
      await inTurn(() =>
        dryRun ? admission.rehearse(queue, valid, editor) : admission.submit(queue, valid, editor, caller),
      )
    ).map((result) => {
      if (result instanceof Problem) return result;
      return result.outcome === "created" ? "created" : result.outcome === "saved" ? "replaced" : "duplicates";
    });
    const ids = drafts.map((draft) => (draft instanceof Problem ? draft : draft.schedule.id));
    const [created, replaced] = ["created", "replaced"].map((kind) => results.filter((one) => one === kind).length);
    const reply = batchAnswer(items, ids, results, { created: 0, replaced: 0, duplicates: 0, failed: 0 });
    if (dryRun || !(created || replaced)) return reply;
    const only = valid.length === 1 ? valid[0] : undefined;
    return audited(reply, "schedules.put", { created, replaced, ...(only && aboutSchedule(only.schedule.id)) });
  }

  return [
    route({
      method: "PUT",
      path: `${QUEUE_PATH}/schedules/{id}`,
      name: "putSchedule",
      group: "Schedules",
      summary: "Create or replace a schedule",
      description:
        "With the same rule, zone and `startAt` it keeps its place and its count of runs. It never undoes a pause.",
      access: "write",
      headers: ["If-None-Match"],
      query: fields({
        ...inGroup.shape,
        dryRun: flag("Change nothing, and answer which fields would change.").optional(),
      }),
      body: newSchedule,
      async storedTargets({ queue: name, id: named }, { group }) {
        const id = idInPath(named, checked(inGroup, { group: group ?? undefined }));
        const [queue, stored] = await Promise.all([readQueue(store, name), readSchedule(store, name, id)]);
        return stored && Object.fromEntries(TARGETS.map((one) => [one, openHeaders(queue, stored.spec[one])]));
      },
      replies: {
        201: ["Created.", replies.schedule],
        200: ["Replaced, or unchanged. For a dry run, only `changed`.", replies.scheduleOrChanges],
      },
      async handle({ queue, id, query, body, headers, caller }) {
        const draft = await toScheduleDraft(context, idInPath(id, body), body, asksForFreeId(headers));
        const changed = await scheduleChanges(store, queue, draft);
        if (query.dryRun) return answer({ changed });
        const [result] = (await admission.submit(queue, [draft], editor, caller)) as [Edited | Problem];
        if (result instanceof Problem) throw result;
        const json = scheduleJson(queue, {
          ...draft,
          payload: Buffer.from(draft.payload),
          schedule: result.schedule ?? draft.schedule,
        });
        const reply = { status: result.outcome === "created" ? 201 : 200, json };
        if (result.outcome === "unchanged") return reply;
        const { kind, rule, timezone } = draft.schedule;
        const detail = { ...aboutSchedule(draft.schedule.id), [kind]: rule, timezone };
        return result.outcome === "created"
          ? audited(reply, "schedule.create", detail)
          : audited(reply, "schedule.update", { ...detail, changed });
      },
    }),
    route({
      method: "POST",
      path: `${QUEUE_PATH}/schedules/batch`,
      name: "putSchedules",
      group: "Schedules",
      summary: "Create or replace up to 1,000 schedules",
      description: "Each succeeds or fails alone, as its PUT would. A secret's mask is refused here.",
      access: "write",
      headers: ["If-None-Match"],
      query: batchQuery,
      body: scheduleBatch,
      documentedBody: documentedScheduleBatch,
      replies: { 200: ["One result for each schedule, in order.", replies.scheduleBatchResult] },
      handle(request) {
        const { query, body, hangUp } = request;
        return batches.hold(body.schedules.length, hangUp(), (inTurn) =>
          putBatch(request, body.schedules, inTurn, query.dryRun),
        );
      },
    }),
    route({
      method: "POST",
      path: "/v1/schedule-preview",
      name: "previewSchedule",
      group: "Schedules",
      summary: "See when a rule would fire",
      description: "With no `startAt`, the rule counts from `after`.",
      access: "read",
      body: preview,
      replies: { 200: ["Its occurrences strictly after `after`; fewer than `count` if it ends.", replies.preview] },
      async handle({ body }) {
        const timing = await toTiming(body, Math.floor(store.clock.nowMs()));
        const runs = await nextRuns(timing, timing.givenAtMs, body.count ?? 10);
        const never = runs.length === 0 && refuseNever(timing);
        if (never) throw never;
        return answer({ next: runs.map(isoTime), timezone: timing.timezone, ...explain(timing) });
      },
    }),
  ];
}
