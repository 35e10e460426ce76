import type { Attention, Hold, Overview } from "@belfry/client";
import { type Duration, durationMs } from "@belfry/shared/model";
import { link } from "../address.ts";
import { count, counted, duration, relative } from "../format.ts";

/** A limit holds tasks on purpose, but one that holds them this long is news. */
const BEHIND_AFTER_MS = 5 * 60_000;
const MANY_FAILURES = 3;
const MANY_RECENT_FAILURES = 50;
const NEARLY_FULL_PERCENT = 80;

export interface Finding {
  tone: "good" | "warn" | "bad";
  /** Has no figure that changes, since a screen reader says it again when it does. */
  headline: string;
  /** The figures, and what to do. */
  advice: string;
  href?: string;
}

const REMEDIES: Record<Hold, [cause: string, remedy: string]> = {
  paused: ["is paused", "Resume it."],
  rate: ["is behind its rate limit", "Raise the limit, or send it less."],
  concurrency: ["is behind its concurrency limit", "Raise the limit, or make its target faster."],
  breaker: ["has an open breaker", "Mend its target. The queue drains by itself once a probe succeeds."],
  slots: ["has a slow target", "Mend the target, or give the queue a concurrency."],
  group: ["has a group that is behind", "See what holds each of its groups."],
  consumer: ["lacks consumers", "Start or add consumers."],
};

const WITHOUT = {
  Kafka: "Workers take tasks straight from the store, which is slower. Schedules may wait. Nothing is lost.",
  etcd: "Tasks go on, but each such poller polls every partition.",
};

const CLUSTER = link(["cluster"]);

function ofInstallation({ paused, installation }: Overview): (Finding | false)[] {
  const { hasPoller, hasWorker, isRescuing, storePercent } = installation;
  const finding = (tone: Finding["tone"], headline: string, advice: string): Finding => ({
    tone,
    headline,
    advice,
    href: CLUSTER,
  });
  const missed = installation.servers.filter(({ missedBy }) => missedBy > 0);
  const makeRoom = `It is at ${storePercent}%. Shorten retention, purge dead letters or give it more room.`;
  return [
    paused && finding("bad", "Everything is paused.", "No attempt starts until an admin resumes it."),
    !hasWorker && finding("bad", "No worker is running.", "Nothing is pushed to any target. Start a worker."),
    !hasPoller && finding("bad", "No poller is running.", "Schedules do not fire. Start a poller."),
    ...missed.map(({ name, reachedBy }) =>
      reachedBy > 0
        ? finding("warn", `Some pollers cannot reach ${name}.`, "Run belfry doctor where they run.")
        : finding("bad", `${name} does not answer.`, WITHOUT[name]),
    ),
    storePercent >= 100
      ? finding("bad", "The store is full, and refuses new tasks.", makeRoom)
      : storePercent >= NEARLY_FULL_PERCENT && finding("warn", "The store is nearly full.", makeRoom),
    isRescuing &&
      missed.length === 0 &&
      finding(
        "warn",
        "Workers are rescuing tasks that had stalled.",
        "That follows a process's end or an overload, and lasts a minute. If it stays, run belfry doctor where the workers run.",
      ),
  ];
}

function ofQueue(
  { name, lateMs, heldMs, overdue, waitingOn, failing, expiresAfter }: Attention,
  isAllPaused: boolean,
): Finding | false {
  const href = link(["queues", name]);
  const backlog = (ms: number): string => `${counted(overdue, "task")} overdue, the oldest by ${duration(ms)}.`;
  if (lateMs > 0) {
    const advice = `${backlog(lateMs)} Unless this is a burst that is draining, run belfry doctor, or add workers.`;
    return { tone: "bad", headline: `Work is late in ${name}.`, advice, href };
  }
  if (failing && failing.attempts >= MANY_FAILURES && waitingOn !== "breaker") {
    const { attempts, since, error } = failing;
    const advice = `${count(attempts)} in a row, the first ${relative(since)}. Mend the cause. The last error: ${error}`;
    return { tone: "bad", headline: `Every attempt in ${name} fails.`, advice, href };
  }
  const isExpiring = heldMs > (expiresAfter ? durationMs(expiresAfter as Duration) / 2 : Number.POSITIVE_INFINITY);
  const isBehind = waitingOn === "breaker" || heldMs > BEHIND_AFTER_MS || isExpiring;
  if (!waitingOn || isAllPaused || !isBehind) {
    const advice = `Nothing has succeeded there since. The last error: ${failing?.error}`;
    return (
      failing !== undefined && {
        tone: "warn",
        headline: `A task of ${name} has died.`,
        advice,
        href: link(["queues", name, "dead"]),
      }
    );
  }
  const [cause, remedy] = REMEDIES[waitingOn];
  const tone = waitingOn === "breaker" ? "bad" : "warn";
  return {
    tone,
    headline: `The queue ${name} ${cause}.`,
    advice: `${backlog(heldMs)}${isExpiring ? ` They expire after ${expiresAfter}.` : ""} ${remedy}`,
    href,
  };
}

const ofExpiries = ({ name, lastExpiredAt }: Attention): Finding | false =>
  lastExpiredAt !== undefined && {
    tone: "warn",
    headline: `Tasks of ${name} have expired.`,
    advice: `They were not delivered in time. The last expired ${relative(lastExpiredAt)}.`,
    href: link(["queues", name, "tasks"], { state: "expired" }),
  };

/** A single success ends a queue's run of failures. This sees a target that fails all but now and then. */
function ofRecentAttempts({ minutes = [] }: Overview): Finding | false {
  const recent = (kind: "failed" | "succeeded"): number => minutes.slice(-2).reduce((sum, one) => sum + one[kind], 0);
  const [failed, succeeded] = [recent("failed"), recent("succeeded")];
  const advice = `${count(failed)} of the last ${count(failed + succeeded)}. Look at the dead letters, and at the tasks that wait for a retry.`;
  return (
    failed >= MANY_RECENT_FAILURES &&
    failed > succeeded && { tone: "warn", headline: "Most recent attempts have failed.", advice, href: link(["dead"]) }
  );
}

/** What is wrong, the worst first. */
export function findingsOf(overview: Overview): Finding[] {
  const all = [
    ...ofInstallation(overview),
    ...overview.queues.map((queue) => ofQueue(queue, overview.paused)),
    ...overview.queues.map(ofExpiries),
    ofRecentAttempts(overview),
  ];
  return all.filter((one) => one !== false).sort((a, b) => Number(b.tone === "bad") - Number(a.tone === "bad"));
}

/** The verdict where nothing is wrong. */
export function allIsWell({ held, dead, isPartial }: Overview): Finding {
  const notes = [
    held > 0 && `A limit or a pause holds ${counted(held, "task")} for now.`,
    dead > 0 && `Dead letters: ${count(dead)}.`,
  ];
  const headline = `${isPartial ? "A sample of the queues" : "Everything"} is on time.`;
  return { tone: "good", headline, advice: notes.filter(Boolean).join(" ") };
}
