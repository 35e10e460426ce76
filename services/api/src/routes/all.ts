import type { Authenticator } from "../access/authenticator.ts";
import type { ApiContext } from "../context.ts";
import type { Route } from "../http/route.ts";
import { Reports } from "../open/reports.ts";
import { Takes } from "../open/takes.ts";
import { Timeouts } from "../open/timeouts.ts";
import { ScheduleEditor } from "../schedules/editor.ts";
import { attemptRoutes } from "./attempts.ts";
import { auditRoutes } from "./audit.ts";
import { backfillRoutes } from "./backfill.ts";
import { bulkRoutes } from "./bulk.ts";
import { clockRoutes } from "./clock.ts";
import { clusterRoutes } from "./cluster.ts";
import { createRoutes } from "./create.ts";
import { errorRoutes } from "./errors.ts";
import { groupRoutes } from "./groups.ts";
import { keyRoutes } from "./keys.ts";
import { overviewRoutes } from "./overview.ts";
import { pauseRoutes } from "./pause.ts";
import { putScheduleRoutes } from "./put-schedules.ts";
import { queueRoutes } from "./queues.ts";
import { scheduleRoutes } from "./schedules.ts";
import { searchRoutes } from "./search.ts";
import { secretRoutes } from "./secrets.ts";
import { tagRoutes } from "./tags.ts";
import { takeRoutes } from "./take.ts";
import { taskRoutes } from "./task.ts";
import { testGroupRoutes } from "./test-group.ts";

/** Every route under /v1, in the order of the OpenAPI document. */
export function allRoutes(context: ApiContext, authenticator: Authenticator): Route[] {
  const editor = new ScheduleEditor(context.store);
  const takes = new Takes(context);
  const reports = new Reports(context);
  const timeouts = new Timeouts(context.store.clock, reports);
  return [
    ...createRoutes(context),
    ...taskRoutes(context),
    ...searchRoutes(context),
    ...tagRoutes(context),
    ...errorRoutes(context),
    ...bulkRoutes(context),
    ...takeRoutes(context, takes, timeouts),
    ...attemptRoutes(context, reports, timeouts),
    ...queueRoutes(context),
    ...groupRoutes(context),
    ...testGroupRoutes(context),
    ...secretRoutes(context),
    ...overviewRoutes(context),
    ...clusterRoutes(context),
    ...pauseRoutes(context),
    ...auditRoutes(context),
    ...clockRoutes(context, takes),
    ...putScheduleRoutes(context, editor),
    ...backfillRoutes(context),
    ...scheduleRoutes(context, editor),
    ...keyRoutes(context, authenticator),
  ];
}
