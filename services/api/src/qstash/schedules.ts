import { badField, checked, newSchedule, Problem } from "@belfry/shared/input";
import { durationMs, fullId, type HttpTarget, lastTaskIdOf, limits, ownId, type State } from "@belfry/shared/model";
import { chunks, randomText } from "@belfry/shared/platform";
import { groupsWithSchedule, readRecords, readSchedule, type StoredSchedule, scheduleIds } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import { type Edited, ScheduleEditor } from "../schedules/editor.ts";
import { type ScheduleDraft, toScheduleDraft } from "../schedules/revise.ts";
import { aboutSchedule } from "../schedules/view.ts";
import { readContent, readDestination } from "./content.ts";
import type { GroupLimits } from "./group-limits.ts";
import { Options } from "./options.ts";
import { checkedName, notFound, QUEUE, type Request, type Route, Unsupported } from "./route.ts";
import { contentView, hasUrl } from "./views.ts";

const MOST_LISTED = 10_000;
/** Only requests that overlap can leave an id in more than one. */
const MOST_GROUPS = 10;
const RUN_STATES: Partial<Record<State, string>> = {
  scheduled: "IN_PROGRESS",
  running: "IN_PROGRESS",
  succeeded: "SUCCESS",
};

export function scheduleRoutes(context: ApiContext, groupLimits: GroupLimits): Route[] {
  const { store, admission } = context;
  const editor = new ScheduleEditor(store);

  async function view(stored: StoredSchedule): Promise<object> {
    const { schedule, spec } = stored;
    const { url: destination, method = "POST" } = spec.target as HttpTarget;
    const zone = schedule.timezone === "UTC" ? "" : `CRON_TZ=${schedule.timezone} `;
    const lastId = lastTaskIdOf(schedule);
    const [last] = lastId ? await readRecords(store, [{ queue: QUEUE, id: lastId }]) : [];
    return {
      ...{
        scheduleId: ownId(schedule.id),
        cron: zone + schedule.rule,
        createdAt: schedule.createdAtMs,
        destination,
        method,
      },
      ...contentView(schedule.id, stored),
      retries: spec.retry?.delays?.length ?? 0,
      timeout: spec.timeout && durationMs(spec.timeout) / 1000,
      isPaused: schedule.paused ?? false,
      lastScheduleTime: schedule.lastRunAtMs,
      nextScheduleTime: schedule.nextRunAtMs,
      lastScheduleStates: last && { [ownId(last.id)]: RUN_STATES[last.state] ?? "FAIL" },
    };
  }

  async function readAll(ids: string[]): Promise<StoredSchedule[]> {
    const all = await Promise.all(ids.map((id) => readSchedule(store, QUEUE, id)));
    return all.filter((stored): stored is StoredSchedule => stored !== undefined && hasUrl(stored.spec));
  }

  /** In whichever group it is. */
  const named = async (id: string): Promise<StoredSchedule[]> =>
    readAll([id, ...(await groupsWithSchedule(store, QUEUE, id, MOST_GROUPS)).map((group) => fullId(id, group))]);

  async function existing({ name }: Request): Promise<StoredSchedule[]> {
    const found = await named(checkedName("scheduleId", name));
    if (found.length === 0) throw notFound("Schedule", name);
    return found;
  }

  async function remove(all: StoredSchedule[], { audit }: Request): Promise<void> {
    for (const { schedule } of all)
      if (await editor.remove(QUEUE, schedule.id)) await audit("schedule.delete", aboutSchedule(schedule.id));
  }

  async function keep(draft: ScheduleDraft, { caller, audit }: Request): Promise<void> {
    const [result] = (await admission.submit(QUEUE, [draft], editor, caller)) as [Edited | Problem];
    if (result instanceof Problem) throw result;
    const detail = { ...aboutSchedule(draft.id), cron: draft.schedule.rule };
    if (result.outcome !== "unchanged")
      await audit(result.outcome === "created" ? "schedule.create" : "schedule.update", detail);
  }

  async function put(request: Request): Promise<object> {
    const [to, options] = [readDestination(request.destination), new Options(request.headers)];
    if (!("url" in to)) throw new Unsupported("a schedule for a URL group");
    const {
      fields,
      facts,
      tries,
      limits: wanted,
    } = readContent(options, request.body, options.text("upstash-queue-name"), request.ip);
    const [cron, given] = [options.text("upstash-cron"), options.text("upstash-schedule-id")];
    if (!cron) throw badField("upstash-cron", "is required");
    if (options.ms("upstash-delay")) throw new Unsupported("a delay on a schedule");
    options.refuseRest(" on a schedule");

    const scheduleId = given ? checkedName("upstash-schedule-id", given) : `scd_${randomText(24)}`;
    const [id, before] = [fullId(scheduleId, fields.group), given ? await named(scheduleId) : []];
    const input = checked(newSchedule, {
      ...fields,
      ...tries,
      cron,
      target: { ...fields.target, ...to },
      paused: before[0]?.schedule.paused,
    });
    const draft = await toScheduleDraft(context, id, input, false, facts);
    if (fields.group) await groupLimits.ensure(request, fields.group, wanted);
    await keep(draft, request);
    const elsewhere = before.filter(({ schedule }) => schedule.id !== id);
    await remove(elsewhere, request);
    // Two requests that move it at once may each have removed the other's.
    if (elsewhere.length > 0 && (await named(scheduleId)).length === 0) await keep(draft, request);
    return { scheduleId };
  }

  async function list(): Promise<object[]> {
    const [{ ids, hasMore }, views] = [await scheduleIds(store, QUEUE, { limit: MOST_LISTED }), [] as object[]];
    let bytes = 0;
    for (const some of chunks(ids, 16)) {
      if (hasMore || bytes > limits.requestBytes)
        throw new Problem(
          "too_large",
          `The schedules are too many for one list. Page through /v1/queues/${QUEUE}/schedules.`,
        );
      const found = await readAll(some);
      bytes += found.reduce((sum, { payload }) => sum + payload.length, 0);
      views.push(...(await Promise.all(found.map(view))));
    }
    return views;
  }

  const pausing = (paused: true | undefined) => async (request: Request) => {
    for (const { schedule } of await existing(request)) {
      await editor.setPaused(QUEUE, schedule.id, paused);
      await request.audit(paused ? "schedule.pause" : "schedule.resume", aboutSchedule(schedule.id));
    }
  };

  return [
    ["POST", "/schedules", "write", put],
    ["GET", "/schedules", "read", list],
    ["GET", "/schedules/:name", "read", async (request) => view((await existing(request))[0] as StoredSchedule)],
    ["DELETE", "/schedules/:name", "write", async (request) => remove(await existing(request), request)],
    ["POST PATCH", "/schedules/:name/pause", "write", pausing(true)],
    ["POST PATCH", "/schedules/:name/resume", "write", pausing(undefined)],
  ];
}
