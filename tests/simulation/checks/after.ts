// A task with `after` starts only once its members have ended, and as they have ended. ends.ts finds one that is stranded.
import { durationMs, isMember } from "@belfry/shared/model";
import { world } from "../world/world.ts";
import { isUnfinished } from "./ledger.ts";

const matches = ({ name, task }, other): boolean =>
  isMember(task.spec.after, name, { queue: other.name, id: other.task.id, tags: other.task.tags });

/** Those that surely are its members: they have stood since before any request was sent that may have stored it. */
function noteMembers(waiter, script: string): void {
  const askedAtMs = Math.min(...[...world.calls].map(({ atMs }) => atMs));
  const mayBeLeftOut = (one) => script === "redrive" && one.task.spec.after && !waiter.task.spec.after.ids;
  const members = world.ledger.where(
    (one) => one.key !== waiter.key && one.life.bornAtMs < askedAtMs && matches(waiter, one) && !mayBeLeftOut(one),
  );
  waiter.life.members = members.map((one) => ({
    key: one.key,
    end: !isUnfinished(one) && { ...one, state: one.task.state },
  }));
  waiter.life.endsBefore = world.ledger.outcomes.length;
}

function checkBegin({ key, life, task }): void {
  const ends = life.members.map((member) => {
    const end = member.end || world.ledger.outcomes.slice(life.endsBefore).find((one) => one.key === member.key);
    if (!end) world.fail("too-soon", `it begins while ${member.key} has not ended`, key);
    return end ?? {};
  });
  const failed = ends.filter(({ state }) => state !== "succeeded");
  if (failed.length > (task.spec.after.always ? task.after.failed : 0))
    world.fail("too-soon", `it begins as if ${failed.map((one) => one.key)} had succeeded`, key);
  const lastMs = Math.max(
    0,
    ...ends.map((end) => end.task?.finishedAtMs ?? 0).filter((atMs) => atMs <= task.after.endedAtMs),
  );
  if (life.attempts.length === 1 && task.dueAtMs < lastMs + durationMs(task.spec.after.delay ?? "0s"))
    world.fail("too-soon", "it is due before its delay has passed", key);
}

/** Whether a task that it could have waited for has failed. A replacement may have lost its tag, or closed a cycle. */
export function hasFailedMember(waiter): boolean {
  const everMatched = ({ key }) => world.ledger.lives.some((life) => life.key === key && matches(waiter, life));
  const isRefusedPut = world.subjects.get(waiter.key)?.asking === "putTask";
  return isRefusedPut || world.ledger.outcomes.some((end) => end.state !== "succeeded" && everMatched(end));
}

export function watchWaiters(): void {
  world.on("change", (before, after, script) => {
    if (after?.task.after && !after.isNotice && before?.life !== after.life) noteMembers(after, script);
  });
  world.on("begin", (attempt) => attempt.life.members && checkBegin(attempt));
}
