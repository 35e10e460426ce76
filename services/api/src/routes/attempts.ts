import { badField, failure, heartbeat, Problem, snooze, success, toWhen } from "@belfry/shared/input";
import { afterFailure, durationMs, isoTime, limits, retryPolicy } from "@belfry/shared/model";
import { coalesce } from "@belfry/shared/platform";
import { type Holding, readQueue, readRecords } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import type { Route } from "../http/route.ts";
import { reportRoute } from "../open/report-route.ts";
import type { Report, Reports } from "../open/reports.ts";

const RECORDED = { recorded: true };
const REFUSED = { kind: "dead", reason: "refused" } as const;

export function attemptRoutes({ store }: ApiContext, reports: Reports): Route[] {
  const end = async (holding: Holding, report: Report): Promise<object | undefined> =>
    (await reports.end(holding, report)) ? RECORDED : undefined;

  /** What a task's retry policy makes of a failure. Undefined if the task is gone. */
  const judge = coalesce<string, Holding, Report["verdict"] | undefined>({
    keyOf: String,
    maxItems: limits.batchTasks,
    async run(name, holdings) {
      const [queue, tasks] = await Promise.all([readQueue(store, name), readRecords(store, holdings)]);
      return tasks.map(
        (task) =>
          task &&
          afterFailure(retryPolicy(queue?.settings.retry, task.spec.retry), task.attemptsEnded + 1, Math.random),
      );
    },
  });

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
      async act(holding, { error, retry }) {
        const verdict = retry === false ? REFUSED : await judge(holding.queue, holding);
        const told = error?.slice(0, limits.errorLength).toWellFormed() || "its holder reported a failure";
        return verdict && end(holding, { verdict, error: told });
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
      description: "An attempt stays open for 7 days at most.",
      item: heartbeat,
      example: { progress: { percent: 40 } },
      reply: replies.heartbeatReply,
      async act(holding, { lease, progress }) {
        const extended = await reports.extend(holding, lease ? durationMs(lease) : holding.leaseMs, progress?.text);
        return (
          extended && { leaseExpiresAt: isoTime(extended.leaseUntilMs), cancelRequested: extended.cancelRequested }
        );
      },
    }),
  ];
}
