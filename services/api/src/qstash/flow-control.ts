import { durationMs, limits } from "@belfry/shared/model";
import { countTasks, indexesFor, matches, readQueue } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import { parallelismOf } from "./content.ts";
import { existingGroup, flowGroup, setPause } from "./groups.ts";
import { QUEUE, type Request, type Route, Unsupported } from "./route.ts";
import { findPage } from "./search.ts";

export function flowRoutes({ store }: ApiContext): Route[] {
  async function get({ name }: Request): Promise<object> {
    const { name: group, settings, unfinished, pause } = await existingGroup(store, flowGroup(name));
    const filter = { group, states: ["running"] as const };
    const running = await findPage(
      store,
      indexesFor(store, QUEUE, filter),
      (task) => matches(task, filter),
      limits.batchTasks,
    );
    return {
      flowControlKey: name,
      waitListSize: Math.max(0, unfinished - running.found.length),
      parallelismMax: parallelismOf(settings?.concurrency),
      parallelismCount: running.found.length,
      rateMax: settings?.rate?.limit ?? 0,
      ratePeriod: settings?.rate ? durationMs(settings.rate.per) / 1000 : 0,
      ...{ isPaused: pause !== undefined, isPinnedParallelism: false, isPinnedRate: false },
    };
  }

  const ofAll = async (): Promise<object> => ({
    parallelismMax: (await readQueue(store, QUEUE))?.settings.concurrency ?? 0,
    parallelismCount: (await countTasks(store, QUEUE)).counts.running,
  });

  const lacking = (what: string) => () => Promise.reject(new Unsupported(what));

  return [
    ["GET", "/flowControl/:name", "read", get],
    ["GET", "/globalParallelism", "read", ofAll],
    [
      "POST",
      "/flowControl/:name/pause",
      "manage",
      (request) => setPause(store, request, flowGroup(request.name), true),
    ],
    [
      "POST",
      "/flowControl/:name/resume",
      "manage",
      (request) => setPause(store, request, flowGroup(request.name), false),
    ],
    ["POST", "/flowControl/:name/pin", "manage", lacking("pinning a flow control key")],
    ["POST", "/flowControl/:name/unpin", "manage", lacking("pinning a flow control key")],
    ["POST", "/flowControl/:name/resetRate", "manage", lacking("resetting a rate, since it paces starts evenly")],
  ];
}
