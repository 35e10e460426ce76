// Promise 1. A task ends, or leaves the store, only for a reason that the outside has given it.
import { DEFAULT_RETENTION, durationMs, MINUTE_MS } from "@belfry/shared/model";
import { wasTroubled } from "../faults/troubles.ts";
import { world } from "../world/world.ts";
import { hasFailedMember } from "./after.ts";
import { isUnfinished } from "./ledger.ts";

const leastMs = (durations): number => Math.min(...durations.map(durationMs));

const had = ({ life }, kind: string): boolean =>
  life.attempts.some(({ outcomes }) => outcomes.some((one) => one.kind === kind));

const isAsked = ({ key }, name: string): boolean => world.subjects.get(key)?.asking === name;

const isInBulk = ({ queue, group, task }, name: string): boolean =>
  [...queue.bulk].some(
    (one) =>
      one.name === name &&
      (one.group ?? group) === group &&
      (!one.tag || task.tags.includes(one.tag)) &&
      (one.state ?? task.state) === task.state,
  );

/** The latest time at which it surely has not expired. */
function surelyAliveToMs({ queue, task }): number {
  return (
    task.runAtMs + leastMs(task.spec.expiresAfter ? [task.spec.expiresAfter] : queue.settings.ever("expiresAfter"))
  );
}

/** Longer than any wait that the workload asks for after an attempt. */
const LONGEST_WAIT_MS = 1001;

const REASONS = {
  succeeded: (_, after) => had(after, "succeeded"),
  refused: (_, after) => had(after, "refused"),
  exhausted: (_, { queue, task, life }) =>
    task.attemptsEnded >= queue.settings.ever("retry")[0].maxAttempts && life.attempts.length >= task.attemptsEnded,
  dependency: (_, after) => hasFailedMember(after),
  interrupted: (_, { life }) => life.attempts.length >= 10,
  cancelled: (before) => before.task.cancelAsked || isAsked(before, "cancelTask") || isInBulk(before, "cancelTasks"),
  expired: (before, after, script) =>
    surelyAliveToMs(after) <
    Math.max(before.task.dueAtMs, world.redis.clock.nowMs + (script === "finish" ? LONGEST_WAIT_MS : 0)),
};

function mayBeErased(entry, script: string): boolean {
  const { queue, task } = entry;
  if (script === "delete") return queue.droppedAtMs !== undefined;
  if (isUnfinished(entry)) return false;
  if (script === "purge") return isInBulk(entry, "purgeTasks");
  const keptMs = world.redis.clock.nowMs - task.finishedAtMs;
  if (task.state === "dead") return keptMs >= leastMs(queue.settings.ever("deadRetention"));
  const isCrowded = wasTroubled(["memory"], 0) && keptMs >= 10 * MINUTE_MS && !task.closesId;
  return isCrowded || keptMs >= leastMs([DEFAULT_RETENTION, ...queue.settings.ever("retention")]);
}

function reasonAgainst(before, after, script: string): string | false {
  if (!after) return !mayBeErased(before, script) && `${script} erases it`;
  if (before.task.webhookId !== after.task.webhookId)
    return before.task.state !== "cancelled" && !isAsked(before, "putTask") && "another task takes its place";
  if (!isUnfinished(before)) {
    const isRedriven = /dead|expired|succeeded/.test(before.task.state) && script === "redrive";
    return before.task.state !== after.task.state && !isRedriven && `it had ended, and is now ${after.task.state}`;
  }
  const reason = after.task.endReason ?? after.task.state;
  return !isUnfinished(after) && !REASONS[reason]?.(before, after, script) && `it ends as ${reason} with no cause`;
}

export function watchLosses() {
  const notices = new Set<string>();
  const noteNotice = (place: string, json: string) => {
    const { task } = JSON.parse(json);
    if (task) notices.add(`${place} ${task.webhookId} ${task.version} ${task.state}`);
  };
  world.on("notice", noteNotice);
  world.on("record", (_, { value }) => noteNotice("topic", String(value)));
  world.on("change", (before, after, script) => {
    const reason = before && !before.isNotice && reasonAgainst(before, after, script);
    if (reason) world.fail("lost", reason, before.key);
  });

  return function atTheEnd(): void {
    const stored = new Set(world.ledger.lives.map(({ key, revision }) => `${key} ${revision}`));
    for (const { key, acknowledged } of world.subjects.values())
      for (const revision of acknowledged)
        if (!stored.has(`${key} ${revision}`))
          world.fail("lost", `n${revision} was acknowledged, and is not in the store`, key);

    for (const { key, queue, task, isNotice } of world.ledger.ends) {
      const callback = task.state === "succeeded" ? "onSuccess" : task.state !== "cancelled" && "onFailure";
      const places = [
        queue.droppedAtMs === undefined && queue.settings.values[callback] && callback,
        task.state === "dead" && "topic",
      ];
      for (const place of isNotice ? [] : places.filter(Boolean))
        if (!notices.has(`${place} ${task.webhookId} ${task.version} ${task.state}`))
          world.fail("lost", `no ${place} was told that it is ${task.state}`, key);
    }
  };
}
