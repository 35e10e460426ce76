import { badField, failure, heartbeat, Problem, snooze, success, toWhen } from "@belfry/shared/input";
import { durationMs, isoTime, limits } from "@belfry/shared/model";
import type { Holding } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import type { Route } from "../http/route.ts";
import { reportRoute } from "../open/report-route.ts";
import type { Report, Reports } from "../open/reports.ts";
import type { Timeouts } from "../open/timeouts.ts";

export function attemptRoutes({ store }: ApiContext, reports: Reports, timeouts: Timeouts): Route[] {
  async function recorded(holding: Holding, ending: Promise<boolean>): Promise<object | undefined> {
    if (!(await ending)) return undefined;
    timeouts.forget(holding);
    return { recorded: true };
  }
  const end = (holding: Holding, report: Report): Promise<object | undefined> =>
    recorded(holding, reports.end(holding, report));

  return [
    reportRoute(store, {
      verb: "succeed",
      name: "succeedAttempt",
      summary: "End an open attempt well",
      item: success,
      example: { result: { rows: 1200 } },
      reply: replies.reported,
      act: (holding, { result }) => end(holding, { verdict: { kind: "succeeded" }, result: result?.text }),
    }),
    reportRoute(store, {
      verb: "fail",
      name: "failAttempt",
      summary: "End an open attempt as failed",
      description: "The task is tried again by its retry policy.",
      item: failure,
      example: { error: "the disk is full" },
      reply: replies.reported,
      act(holding, { error, retry }) {
        const told = error?.slice(0, limits.errorLength).toWellFormed() || "its holder reported a failure";
        return recorded(holding, reports.fail(holding, { error: told, errorClass: "reported" }, retry !== false));
      },
    }),
    reportRoute(store, {
      verb: "snooze",
      name: "snoozeAttempt",
      summary: "End an open attempt, and schedule its task again",
      description: "It uses no attempt, and is no failure to the breaker.",
      item: snooze,
      example: { delay: "10m" },
      reply: replies.reported,
      async act(holding, times) {
        const when = toWhen(times, store.clock.nowMs()) ?? badField("delay", "or runAt is required");
        if (when instanceof Problem) return when;
        const until = "delayMs" in when ? { waitMs: when.delayMs } : { atMs: when.runAtMs };
        return end(holding, { verdict: { kind: "snoozed", ...until } });
      },
    }),
    reportRoute(store, {
      verb: "heartbeat",
      name: "heartbeatAttempt",
      summary: "Extend an open attempt's lease",
      description: "An attempt stays open for 7 days at most, and in a pull queue no longer than its `timeout`.",
      item: heartbeat,
      example: { progress: { percent: 40 } },
      reply: replies.heartbeatReply,
      async act(holding, { lease, progress }) {
        if (await timeouts.endIfLate(holding)) return undefined;
        const leaseMs = lease ? durationMs(lease) : holding.leaseMs;
        const extended = await reports.extend(holding, leaseMs, progress?.text);
        if (extended) timeouts.watch(holding, leaseMs);
        return (
          extended && { leaseExpiresAt: isoTime(extended.leaseUntilMs), cancelRequested: extended.cancelRequested }
        );
      },
    }),
  ];
}
