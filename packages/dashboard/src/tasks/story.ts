import type { Task } from "@belfry/client";
import { nowMs } from "../clock.ts";
import { relative, WAITING } from "../format.ts";

const ENDINGS = {
  exhausted: "Every attempt failed.",
  refused: "The target refused it for good.",
  interrupted: "Ten workers or consumers in a row went silent while they had it.",
  forbidden: "Belfry may not call its target.",
  expired: "It expired before an attempt succeeded.",
  cancelled: "It was cancelled.",
  dependency: "A task that it waited for did not succeed.",
};

/** Where a task stands, in a sentence. */
export function storyOf(task: Task): [tone: string, text: string] {
  const { state, endReason, waitingOn, nextAttemptAt, runAt, history, cancelRequested } = task;
  const dueAt = nextAttemptAt ?? runAt;
  const error = history?.at(-1)?.error;
  const why = error && state !== "cancelled" ? ` The last error: ${error}` : "";
  if (state === "succeeded") return ["good", "It was delivered."];
  if (endReason) return [state === "cancelled" ? "" : "bad", ENDINGS[endReason] + why];
  if (cancelRequested)
    return ["warn", "A cancel is pending. The attempt in progress is the last, and it may still succeed."];
  if (state === "running") return ["", "An attempt is in progress."];
  if (task.interrupted)
    return [
      "warn",
      "Its lease has lapsed, and whoever had it may still be at work. It runs again as soon as it can, and uses no attempt.",
    ];
  if (task.holdsGroup && Date.parse(dueAt) > nowMs())
    return [
      "warn",
      `It has started, so its whole group waits for it. Its next attempt is due ${relative(dueAt)}.${why}`,
    ];
  if (waitingOn === "backoff") return ["warn", `Its last attempt failed. The next is due ${relative(dueAt)}.${why}`];
  if (waitingOn === "hours") return ["", `It waits for its hours, which open ${relative(dueAt)}.`];
  if (waitingOn === "tasks")
    return ["", `It waits for other tasks${task.waitingFor ? `, such as ${task.waitingFor.id}` : ""}.`];
  if (waitingOn === "bundle") return ["", "It waits for its group's bundle to fill."];
  if (waitingOn === "group") return ["warn", "It is due, and its group holds it. The group's page says why."];
  if (waitingOn) return ["warn", `It is due. What holds it: ${WAITING[waitingOn]}.`];
  if (Date.parse(dueAt) <= nowMs()) return ["", "It is due, and waits for a worker."];
  if (nextAttemptAt && !history?.length)
    return ["", `A spread or a snooze has put it off. It is due ${relative(dueAt)}.`];
  return ["", `It waits for its ${nextAttemptAt ? "next attempt" : "time"}, which is ${relative(dueAt)}.`];
}
