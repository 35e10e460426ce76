import { Problem } from "@belfry/shared/input";
import { SetupError } from "@belfry/shared/platform";
import { checkServers, listMembers, type Member, migrate } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { answer, type Route, route } from "../http/route.ts";
import { serversOf, usageOfNodes } from "../metrics/survey.ts";

/** The one route that an api serves while it stands by. */
export const UPGRADE_PATH = "/v1/cluster/upgrade";

export function clusterRoutes({ store, log }: ApiContext): Route[] {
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
        const [members, redis] = await Promise.all([listMembers(store), usageOfNodes(store)]);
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
          format: store.format,
          partitions: store.keys.partitions.map((id) => ({ id, owner: owners.get(id) ?? null })),
          pollers: ofRole("poller"),
          workers: ofRole("worker"),
          servers: serversOf(members),
          redis,
        });
      },
    }),
    route({
      method: "POST",
      path: UPGRADE_PATH,
      name: "upgradeCluster",
      group: "Administration",
      summary: "Migrate the store to this release's format",
      description:
        "An api serves it while it stands by. It shuts out every process of an older release, and cannot be undone. It is safe to repeat.",
      access: "admin",
      replies: { 200: ["The store has this release's format.", replies.upgrade] },
      async handle({ by }) {
        try {
          // This api may not have got as far as that.
          await checkServers(store);
          return answer(await migrate(store, log, { key: by ?? null, by: "a request" }));
        } catch (error) {
          throw error instanceof SetupError ? new Problem("store_unavailable", error.message) : error;
        }
      },
    }),
  ];
}
