import { isoTime, parentOf } from "@belfry/shared/model";
import { groupBy } from "@belfry/shared/platform";
import type { Overdue } from "@belfry/shared/store";
import type { z } from "zod";
import { timeOf } from "../access/caller.ts";
import type * as replies from "../http/replies.ts";
import type { Survey } from "../metrics/survey.ts";

/** Tasks of a busy queue are overdue for moments all the time. */
const NOTABLE_AFTER_MS = 2000;

export type Attention = z.input<typeof replies.overview>["queues"][number];

const brokenness = ({ waitingOn, failing }: Attention): number =>
  waitingOn === "breaker" ? Number.MAX_SAFE_INTEGER : (failing?.attempts ?? 0);

/** Those that are late for no reason come first, then the failing ones, then those that are held longest, then the expired and the dead. */
export function needingAttention({
  census: { overdue, deadByQueue, expiredAtMs },
  failures,
  nowMs,
}: Survey): Attention[] {
  const ageOf = (parts: Overdue[]): number =>
    Math.round(Math.max(0, ...parts.map(({ oldestAtMs }) => nowMs - oldestAtMs)));
  const late = groupBy(
    overdue.filter(({ hold, oldestAtMs }) => hold || nowMs - oldestAtMs > NOTABLE_AFTER_MS),
    ({ queue }) => parentOf(queue),
  );
  const queues = [...new Set([...late.keys(), ...failures.keys(), ...expiredAtMs.keys(), ...deadByQueue.keys()])].map(
    (name): Attention => {
      const [parts, failed] = [late.get(name) ?? [], failures.get(name)];
      const held = parts.filter(({ hold }) => hold);
      return {
        name,
        lateMs: ageOf(parts.filter(({ hold }) => !hold)),
        heldMs: ageOf(held),
        expiresAfter: held[0]?.expiresAfter,
        overdue: parts.reduce((sum, { tasks }) => sum + tasks, 0),
        waitingOn: held[0]?.hold,
        failing: failed && { attempts: failed.attempts, since: isoTime(failed.sinceMs), error: failed.error },
        lastExpiredAt: timeOf(expiredAtMs.get(name)),
        dead: deadByQueue.get(name) ?? 0,
      };
    },
  );
  return queues.sort(
    (a, b) =>
      b.lateMs - a.lateMs ||
      brokenness(b) - brokenness(a) ||
      b.heldMs - a.heldMs ||
      (expiredAtMs.get(b.name) ?? 0) - (expiredAtMs.get(a.name) ?? 0) ||
      b.dead - a.dead,
  );
}
