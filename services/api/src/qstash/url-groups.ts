import { badField, Problem, Refusal, readUrl } from "@belfry/shared/input";
import { limits } from "@belfry/shared/model";
import { chunks, StoreUnavailable, sleep } from "@belfry/shared/platform";
import { readQueue, readUrlGroup, saveUrlGroup, type UrlGroup, urlGroupNames } from "@belfry/shared/store";
import { z } from "zod";
import type { ApiContext } from "../context.ts";
import { refuseUnusable } from "../queues/targets.ts";
import { checkedName, jsonOf, notFound, QUEUE, type Request, type Route } from "./route.ts";

const MOST_TRIES = 20;

type Endpoint = UrlGroup["endpoints"][number];

const endpointList = z.strictObject({
  endpoints: z
    .array(z.strictObject({ name: z.string().optional(), url: z.string().optional() }))
    .min(1)
    .max(limits.urlGroupEndpoints),
});

const isNamedBy = (own: Endpoint, { name, url }: Partial<Endpoint>): boolean =>
  own.url === url || (Boolean(name) && own.name === name);

export function urlGroupRoutes({ store, guard }: ApiContext): Route[] {
  /** A group that is left with no endpoint is removed. */
  async function edit(
    { name, audit }: Request,
    revise: (endpoints: Endpoint[]) => Endpoint[],
    creates = false,
  ): Promise<void> {
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const [before, updatedAt] = [await readUrlGroup(store, name), Math.floor(store.clock.nowMs())];
      if (!before && !creates) throw notFound("URL group", name);
      const endpoints = revise(before?.endpoints ?? []);
      if (
        endpoints.length > limits.urlGroupEndpoints ||
        Buffer.byteLength(JSON.stringify(endpoints)) > limits.urlGroupBytes
      )
        throw badField(
          "endpoints",
          `would pass the limit of ${limits.urlGroupEndpoints}, or of ${limits.urlGroupBytes / 1024} KiB together`,
        );
      const after =
        endpoints.length > 0 ? { name, createdAt: before?.createdAt ?? updatedAt, updatedAt, endpoints } : undefined;
      const outcome = await saveUrlGroup(store, name, before, after);
      if (outcome === "too-many")
        throw new Problem("invalid_request", `There are ${limits.urlGroups} URL groups, which is the limit.`);
      // Not the URLs, since one may hold a secret.
      if (outcome === "saved")
        return audit(after ? "urlGroup.update" : "urlGroup.delete", { name, endpoints: endpoints.length });
      await sleep(Math.random() * 5 * tries);
    }
    throw new StoreUnavailable("the URL group keeps changing");
  }

  async function add(request: Request): Promise<void> {
    checkedName("name", request.name);
    const allowed = (await readQueue(store, QUEUE))?.settings.allowedTargets;
    const checking = jsonOf(request, endpointList).endpoints.map(
      async ({ name, url = "" }, index): Promise<Endpoint> => {
        const usable = readUrl(url);
        if (usable instanceof Refusal) throw badField(`endpoints.${index}.url`, usable.message);
        await refuseUnusable(guard, `endpoints.${index}.url`, { url: usable }, allowed);
        return { name: name ? checkedName(`endpoints.${index}.name`, name) : undefined, url: usable };
      },
    );
    const added = await Promise.all(checking);
    await edit(
      request,
      (before) => added.reduce((all, one) => [...all.filter((own) => !isNamedBy(own, one)), one], before),
      true,
    );
  }

  function remove(request: Request): Promise<void> {
    const { endpoints } = jsonOf(request, endpointList);
    return edit(request, (before) => before.filter((own) => !endpoints.some((one) => isNamedBy(own, one))));
  }

  async function list(): Promise<UrlGroup[]> {
    const groups: (UrlGroup | undefined)[] = [];
    for (const names of chunks((await urlGroupNames(store)).sort(), 16))
      groups.push(...(await Promise.all(names.map((name) => readUrlGroup(store, name)))));
    return groups.filter((group) => group !== undefined);
  }

  return [
    ["GET", "/topics", "read", list],
    [
      "GET",
      "/topics/:name",
      "read",
      async ({ name }) => (await readUrlGroup(store, name)) ?? Promise.reject(notFound("URL group", name)),
    ],
    ["DELETE", "/topics/:name", "manage", (request) => edit(request, () => [])],
    ["POST", "/topics/:name/endpoints", "manage", add],
    ["DELETE", "/topics/:name/endpoints", "manage", remove],
  ];
}
