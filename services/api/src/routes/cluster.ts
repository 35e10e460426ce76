import { Problem } from "@belfry/shared/input";
import {
  FIRST_VERSION,
  LATEST_FORMAT,
  listMembers,
  type Member,
  raiseFormat,
  refreshFormat,
} from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { answer, audited, type Route, route } from "../http/route.ts";
import { usageOfNodes } from "../metrics/survey.ts";

function upgradeBlocked(old: Member[]): Problem {
  const named = old.slice(0, 5).map(({ role, host, pid }) => `the ${role} with pid ${pid} on ${host}`);
  const more = old.length > named.length ? `, and ${old.length - named.length} more` : "";
  return new Problem(
    "upgrade_blocked",
    `Release ${FIRST_VERSION} is still running: ${named.join(", ")}${more}. Replace every process of that release, apis too, and try again. One that was killed stays listed for 4 s.`,
  );
}

export function clusterRoutes({ store }: ApiContext): Route[] {
  return [
    route({
      method: "GET",
      path: "/v1/cluster",
      name: "getCluster",
      group: "Administration",
      summary: "See the pollers, the workers and who owns each partition",
      access: "admin",
      replies: { 200: ["As they last reported, at most a few seconds ago.", replies.cluster] },
      async handle() {
        const [members, redis, format] = await Promise.all([
          listMembers(store),
          usageOfNodes(store),
          refreshFormat(store),
        ]);
        // A dead poller's last report lingers for a moment, so the newest one wins.
        const byAge = members.toSorted((a, b) => a.seenAtMs - b.seenAtMs);
        const owners = new Map(byAge.flatMap(({ id, partitions }) => partitions.map((partition) => [partition, id])));
        const ofRole = (wanted: Member["role"]): object[] =>
          members
            .filter(({ role }) => role === wanted)
            .map(({ id, version, host, pid, clockOffsetMs, rescuedLastMinute }) => ({
              id,
              version,
              host,
              pid,
              clockOffsetMs,
              rescuedLastMinute,
            }));
        return answer({
          format,
          partitions: store.keys.partitions.map((id) => ({ id, owner: owners.get(id) ?? null })),
          pollers: ofRole("poller"),
          workers: ofRole("worker"),
          redis,
        });
      },
    }),
    route({
      method: "POST",
      path: "/v1/cluster/upgrade",
      name: "upgradeCluster",
      group: "Administration",
      summary: "Raise the store to the latest format",
      description:
        "It cannot be undone: afterwards release 0.1.0 neither starts nor changes anything. It is safe to repeat.",
      access: "admin",
      replies: {
        200: ["The store has the latest format.", replies.upgrade],
        409: ["`upgrade_blocked`: a poller or worker of 0.1.0 is alive.", replies.problem],
      },
      async handle() {
        const [previousFormat, members] = await Promise.all([refreshFormat(store), listMembers(store)]);
        const old = members.filter(({ version }) => version === FIRST_VERSION);
        if (previousFormat < LATEST_FORMAT && old.length > 0) throw upgradeBlocked(old);
        store.format = (await raiseFormat(store)).version;
        const formats = { format: store.format, previousFormat };
        return store.format > previousFormat ? audited(answer(formats), "cluster.upgrade", formats) : answer(formats);
      },
    }),
  ];
}
