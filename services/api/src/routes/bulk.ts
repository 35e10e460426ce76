import { badField, fields, milliseconds } from "@belfry/shared/input";
import { groupOf } from "@belfry/shared/model";
import { cancelTasks, purgeTasks } from "@belfry/shared/store";
import type { z } from "zod";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, answer, audited, QUEUE_PATH, type Request, type Route, route } from "../http/route.ts";
import { type Action, actOnMatches, runInTurn, type Step } from "../operations/bulk.ts";
import { type Again, redriveAll } from "../operations/redrive.ts";
import { bulkFields, inPlainWords, toFilter } from "../tasks/filter.ts";
import { spreadMs } from "../tasks/spread.ts";

type BulkRequest = Request<unknown, z.output<z.ZodObject<typeof bulkFields>>>;

const DESCRIPTION =
  "Does bounded work: repeat the request until `hasMore` is false. With no condition it needs `all: true`.";

const againFields = {
  ...bulkFields,
  spread: milliseconds("Start them scattered over this long.", "10m").nullish(),
};

export function bulkRoutes(context: ApiContext): Route[] {
  const { store, batches } = context;
  const runOn =
    (queue: string, script: typeof purgeTasks | typeof cancelTasks): Action["run"] =>
    (tasks, requestFor) =>
      runInTurn(store, queue, (shard, requests) => script(store, shard, requests), tasks.map(requestFor));

  async function serve(request: BulkRequest, action: Action): Promise<Answer> {
    const { ids } = request.body;
    const { count, hasMore, running, gone } = await (ids
      ? batches.hold(ids.length, request.hangUp(), (inTurn) => inTurn(() => act(request, action)))
      : act(request, action));
    const reply = answer({
      count,
      hasMore,
      running: action.name === "cancel" ? running : undefined,
      gone: action.name === "replay" ? gone : undefined,
    });
    return request.body.dryRun
      ? reply
      : audited(reply, `tasks.${action.name}`, { ...inPlainWords(request.body), count });
  }

  const again = (kind: Again) => (request: Request<unknown, z.output<z.ZodObject<typeof againFields>>>) => {
    const delayOf = (id: string): number => spreadMs(groupOf(id) ?? id, request.body.spread ?? 0);
    return serve(request, redriveAll(context, request.caller, request.queue, kind, delayOf));
  };

  async function act({ queue, body, by }: BulkRequest, action: Action): Promise<Step> {
    const given = toFilter(body);
    if (!body.all && Object.values(given).every((condition) => condition === undefined)) {
      throw badField(
        "all",
        `must be true to ${action.name} with no condition; or give ids, group, tag, scheduleId, priority, error, errorKind, state or a range of times`,
      );
    }
    if (body.state && !action.states.includes(body.state))
      throw badField("state", `must be ${action.states.join(" or ")} to ${action.name}`);
    return actOnMatches(store, queue, given, action, { limit: body.limit ?? 1000, dryRun: body.dryRun ?? false, by });
  }

  return [
    route({
      method: "POST",
      path: `${QUEUE_PATH}/tasks/cancel`,
      name: "cancelTasks",
      group: "Tasks",
      summary: "Cancel the scheduled tasks that match",
      description: DESCRIPTION,
      access: "write",
      body: fields(bulkFields).meta({ examples: [{ tag: "customer:7" }] }),
      replies: { 200: ["How many were cancelled.", replies.bulkCancelResult] },
      async handle(request) {
        const run = runOn(request.queue, cancelTasks);
        return serve(request, { name: "cancel", states: ["scheduled", "running"], done: "cancelled", run });
      },
    }),
    route({
      method: "POST",
      path: `${QUEUE_PATH}/tasks/redrive`,
      name: "redriveTasks",
      group: "Tasks",
      summary: "Schedule the dead or expired tasks that match again",
      description: DESCRIPTION,
      access: "write",
      body: fields(againFields).meta({
        examples: [{ state: "dead", finishedFrom: "2031-03-04T00:00:00Z", spread: "10m" }],
      }),
      replies: { 200: ["How many were scheduled.", replies.bulkResult] },
      handle: again("redrive"),
    }),
    route({
      method: "POST",
      path: `${QUEUE_PATH}/tasks/replay`,
      name: "replayTasks",
      group: "Tasks",
      summary: "Schedule the succeeded tasks that match again",
      description: `${DESCRIPTION} Those repeats pass each task once.`,
      access: "write",
      body: fields(againFields).meta({ examples: [{ group: "customer-7", finishedFrom: "2031-03-04T00:00:00Z" }] }),
      replies: { 200: ["How many were scheduled.", replies.bulkReplayResult] },
      handle: again("replay"),
    }),
    route({
      method: "POST",
      path: `${QUEUE_PATH}/tasks/purge`,
      name: "purgeTasks",
      group: "Tasks",
      summary: "Erase the finished tasks that match",
      description: "Needs `state`. Does bounded work: repeat the request until `hasMore` is false.",
      access: "write",
      body: fields(bulkFields).meta({ examples: [{ state: "dead" }] }),
      replies: { 200: ["How many were erased.", replies.bulkResult] },
      async handle(request) {
        const states = ["succeeded", "dead", "cancelled", "expired"] as const;
        if (!request.body.state) throw badField("state", `is required to purge: ${states.join(", ")}`);
        const run = runOn(request.queue, purgeTasks);
        return serve(request, { name: "purge", states, done: "purged", run });
      },
    }),
  ];
}
