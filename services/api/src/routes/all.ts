import type { Authenticator } from "../access/authenticator.ts";
import type { ApiContext } from "../context.ts";
import type { Route } from "../http/route.ts";
import { ScheduleEditor } from "../schedules/editor.ts";
import { bulkRoutes } from "./bulk.ts";
import { clusterRoutes } from "./cluster.ts";
import { createRoutes } from "./create.ts";
import { groupRoutes } from "./groups.ts";
import { keyRoutes } from "./keys.ts";
import { overviewRoutes } from "./overview.ts";
import { putScheduleRoutes } from "./put-schedules.ts";
import { queueRoutes } from "./queues.ts";
import { scheduleRoutes } from "./schedules.ts";
import { searchRoutes } from "./search.ts";
import { secretRoutes } from "./secrets.ts";
import { taskRoutes } from "./task.ts";

/** Every route under /v1, in the order of the OpenAPI document. */
export function allRoutes(context: ApiContext, authenticator: Authenticator): Route[] {
  const editor = new ScheduleEditor(context.store);
  return [
    ...createRoutes(context),
    ...taskRoutes(context),
    ...searchRoutes(context),
    ...bulkRoutes(context),
    ...queueRoutes(context),
    ...groupRoutes(context),
    ...secretRoutes(context),
    ...overviewRoutes(context),
    ...clusterRoutes(context),
    ...putScheduleRoutes(context, editor),
    ...scheduleRoutes(context, editor),
    ...keyRoutes(context, authenticator),
  ];
}
