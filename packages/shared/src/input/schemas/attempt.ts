import { limits, SECOND_MS } from "@belfry/shared/model";
import { z } from "zod";
import { fields } from "./check.ts";
import { anyJson, timeFields } from "./task.ts";
import { duration, flag, number } from "./values.ts";

export const lease = (more: string): ReturnType<typeof duration> =>
  duration(
    `How long an open attempt lasts without a heartbeat, from 1s to 12h. ${more}`,
    "30s",
    SECOND_MS,
    limits.leaseMs,
  );

export const takeBody = fields({
  max: number(1, limits.batchTasks, "The most tasks; 1 by default.").nullish(),
  wait: duration("How long to wait for one; at most 60s, and 0s by default.", "20s", 0, limits.takeWaitMs).nullish(),
  lease: lease("By default, the queue's.").nullish(),
}).meta({ examples: [{ max: 10, wait: "1s" }] });

const token = z.string().meta({ description: "From `take`, or from the header `belfry-attempt-token`." });

export const success = fields({ token, result: anyJson(limits.resultBytes, "The task shows it.").optional() });

export const failure = fields({
  token,
  error: z.string().meta({ description: "For the task's history, which keeps 1,000 characters." }).nullish(),
  retry: flag("With false, the task ends as dead.").nullish(),
});

export const snooze = fields({ token, ...timeFields });

export const heartbeat = fields({
  token,
  lease: lease("By default, the one that the attempt began with.").nullish(),
  progress: anyJson(limits.progressBytes, "The task shows it.").optional(),
});
