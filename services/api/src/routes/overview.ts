import { isoTime } from "@belfry/shared/model";
import { type Census, QUEUES_AT_ONCE, queueNames, readActivity, type Store, takeCensusOf } from "@belfry/shared/store";
import { type Caller, limitsOf, maySee } from "../access/caller.ts";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { answer, type Route, route } from "../http/route.ts";
import { type Survey, serversOf } from "../metrics/survey.ts";
import { type Attention, needingAttention } from "../queues/attention.ts";

const MOST_QUEUES = 50;

/** A sample of the whole store can miss a tenant, so the queues of a key that has only a few are counted apart. */
async function censusFor(store: Store, caller: Caller, whole: Census): Promise<Census> {
  if (caller === "admin" || !(whole.isPartial || whole.isDeadPartial)) return whole;
  const lists = await Promise.all(
    caller.queues.map(async (pattern) =>
      pattern.includes("*") ? queueNames(store, undefined, QUEUES_AT_ONCE + 1, pattern.split("*")[0]) : [pattern],
    ),
  );
  const candidates = [...new Set(lists.flat())];
  return candidates.length > QUEUES_AT_ONCE
    ? whole
    : { ...(await takeCensusOf(store, candidates)), expiredAtMs: whole.expiredAtMs };
}

function installationOf({ members, usage }: Survey): object {
  const shares = usage.map(({ usedBytes, limitBytes }) => (limitBytes > 0 ? usedBytes / limitBytes : 0));
  return {
    hasPoller: members.some(({ role }) => role === "poller"),
    hasWorker: members.some(({ role }) => role === "worker"),
    servers: serversOf(members),
    isRescuing: members.some(({ rescuedLastMinute }) => rescuedLastMinute),
    needsUpgrade: false,
    storePercent: Math.floor(100 * Math.max(...shares)),
  };
}

export function overviewRoutes({ store, survey }: ApiContext): Route[] {
  return [
    route({
      method: "GET",
      path: "/v1/overview",
      name: "getOverview",
      group: "Administration",
      summary: "See whether everything is on time",
      description: "It covers the queues of the key. Where very many have work, it comes from a sample.",
      access: "read",
      replies: { 200: ["At most a few seconds old.", replies.overview] },
      async handle({ caller }) {
        const seesAll = caller === "admin" || caller.queues.includes("*");
        const [whole, minutes] = await Promise.all([survey(), seesAll ? readActivity(store) : undefined]);
        const census = await censusFor(store, caller, whole.census);
        const queues = needingAttention({ ...whole, census }).filter(({ name }) => maySee(caller, name));
        const sum = (count: (queue: Attention) => number): number =>
          queues.reduce((total, queue) => total + count(queue), 0);
        return answer({
          paused: store.isPaused,
          installation: installationOf(whole),
          lateMs: queues[0]?.lateMs ?? 0,
          overdue: sum(({ overdue }) => overdue),
          held: sum(({ overdue, waitingOn }) => (waitingOn ? overdue : 0)),
          dead: seesAll ? census.dead : sum(({ dead }) => dead),
          isPartial: census.isPartial || (census.isDeadPartial && !seesAll),
          queues: queues.slice(0, MOST_QUEUES),
          moreQueues: Math.max(0, queues.length - MOST_QUEUES),
          mostDead: queues
            .flatMap(({ name, dead }) => (dead > 0 ? { name, dead } : []))
            .sort((a, b) => b.dead - a.dead)
            .slice(0, MOST_QUEUES),
          minutes: minutes?.map(({ atMs, ...counts }) => ({ at: isoTime(atMs), ...counts })),
        });
      },
    }),
    route({
      method: "GET",
      path: "/v1/me",
      name: "getCaller",
      group: "Administration",
      summary: "See what this key may do",
      access: "read",
      replies: { 200: ["With authentication off, everybody is the admin.", replies.caller] },
      handle: async ({ caller }) =>
        answer(
          caller === "admin"
            ? { access: "admin", queues: ["*"] }
            : { name: caller.name, access: caller.access, queues: caller.queues, ...limitsOf(caller) },
        ),
    }),
  ];
}
