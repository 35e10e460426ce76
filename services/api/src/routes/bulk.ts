import { badField, fields, milliseconds } from "@belfry/shared/input";
import { groupOf, type Shard, type State } from "@belfry/shared/model";
import { chunks, groupBy } from "@belfry/shared/platform";
import {
  Bookmark,
  cancelTasks,
  findTasks,
  indexesFor,
  matches,
  purgeTasks,
  redriveTasks,
  SCRIPT_TASKS,
  type Answer as Served,
  type TaskRequest,
  withLinesFirst,
} from "@belfry/shared/store";
import type { z } from "zod";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, answer, audited, QUEUE_PATH, type Request, type Route, route } from "../http/route.ts";
import { bulkFields, inPlainWords, toFilter } from "../tasks/filter.ts";
import { existingQueue } from "../tasks/problems.ts";
import { spreadMs } from "../tasks/spread.ts";

type BulkRequest = Request<unknown, z.output<z.ZodObject<typeof bulkFields>>>;

interface Action {
  name: string;
  states: readonly State[];
  /** The outcome that counts. */
  done: string;
  run(shard: Shard, requests: TaskRequest[]): Promise<Served<string>[]>;
}

/** Below this, reading the same entries again on the next call is cheap, and cannot miss a task that came meanwhile. */
const BOOKMARK_AFTER_SKIPPED = 1000;
const DESCRIPTION =
  "Does bounded work: repeat the request until `hasMore` is false. With no condition it needs `all: true`.";

export function bulkRoutes({ store, batches }: ApiContext): Route[] {
  async function serve(request: BulkRequest, action: Action): Promise<Answer> {
    const { ids } = request.body;
    const { count, hasMore, running } = await (ids
      ? batches.hold(ids.length, request.hangUp(), (inTurn) => inTurn(() => act(request, action)))
      : act(request, action));
    const reply = answer({ count, hasMore, running: action.name === "cancel" ? running : undefined });
    return request.body.dryRun
      ? reply
      : audited(reply, `tasks.${action.name}`, { ...inPlainWords(request.body), count });
  }

  async function act(
    { queue, body, by }: BulkRequest,
    action: Action,
  ): Promise<{ count: number; hasMore: boolean; running: number }> {
    const given = toFilter(body);
    if (!body.all && Object.values(given).every((condition) => condition === undefined)) {
      throw badField(
        "all",
        `must be true to ${action.name} with no condition; or give ids, group, tag, scheduleId, error, errorKind, state or a range of times`,
      );
    }
    if (body.state && !action.states.includes(body.state))
      throw badField("state", `must be ${action.states.join(" or ")} to ${action.name}`);
    await existingQueue(store, queue);

    const filter = { ...given, states: given.states ?? action.states };
    const narrowest = indexesFor(store, queue, filter);
    const indexes = action.name === "cancel" ? await withLinesFirst(store, queue, narrowest, filter.group) : narrowest;
    const bookmark = new Bookmark(store, [queue, action.name, filter, indexes.length]);
    const from = body.dryRun ? undefined : await bookmark.read();
    let running = 0;
    const { found, next, skipped } = await findTasks(store, {
      indexes,
      // A task in an attempt stays as it is, so it must not use up the limit, or a caller could loop on it for ever.
      accepts(task) {
        const isMatch = matches(task, filter);
        if (isMatch && task.inAttempt) running++;
        return isMatch && !task.inAttempt;
      },
      from,
      limit: body.limit ?? 1000,
    });
    if (body.dryRun) return { count: found.length, hasMore: next !== undefined, running };

    // The script acts only on the version that was read, which vouches for its tags and times, and checks the state itself.
    const requests = found.map(({ task }) => ({ id: task.id, by, ifVersions: [task.version] }));
    const byPartition = groupBy(requests, ({ id }) => store.keys.shardOf(queue, id).partition);
    const served = await Promise.all(
      [...byPartition].flatMap(([partition, all]) =>
        chunks(all, SCRIPT_TASKS).map((some) => action.run({ queue, partition }, some)),
      ),
    );
    const tally = (outcome: string): number => served.flat().filter((one) => one.outcome === outcome).length;
    // A task that changed meanwhile may still match, so the next call reads the same stretch again.
    const changedMeanwhile = tally("version-differs") > 0;
    if (!changedMeanwhile && (from || skipped >= BOOKMARK_AFTER_SKIPPED)) await bookmark.write(next);
    // One may also have slipped behind the search, as when an attempt fails between the reading of two states.
    const missedOne = async (): Promise<boolean> =>
      (await findTasks(store, { indexes, accepts: (task) => matches(task, filter) && !task.inAttempt, limit: 1 })).found
        .length > 0;
    const hasMore = next !== undefined || changedMeanwhile || (await missedOne());
    return { count: tally(action.done), hasMore, running: running + tally("running") };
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
        const run: Action["run"] = (shard, requests) => cancelTasks(store, shard, requests);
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
      body: fields({
        ...bulkFields,
        spread: milliseconds("Start them scattered over this long.", "10m").nullish(),
      }).meta({
        examples: [{ state: "dead", finishedFrom: "2031-03-04T00:00:00Z", spread: "10m" }],
      }),
      replies: { 200: ["How many were scheduled.", replies.bulkResult] },
      async handle(request) {
        const run: Action["run"] = (shard, requests) =>
          redriveTasks(
            store,
            shard,
            requests.map((one) => ({ ...one, delayMs: spreadMs(groupOf(one.id) ?? one.id, request.body.spread ?? 0) })),
          );
        return serve(request, { name: "redrive", states: ["dead", "expired"], done: "redriven", run });
      },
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
        const run: Action["run"] = (shard, requests) => purgeTasks(store, shard, requests);
        return serve(request, { name: "purge", states, done: "purged", run });
      },
    }),
  ];
}
