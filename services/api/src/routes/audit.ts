import { fields, readBounds, time, timezone } from "@belfry/shared/input";
import { isoTime } from "@belfry/shared/model";
import { readAudit } from "@belfry/shared/store";
import { z } from "zod";
import { maySee, refuseCaller } from "../access/caller.ts";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { answer, type Route, route } from "../http/route.ts";
import { DEFAULT_PAGE_ITEMS, pageFields } from "../tasks/filter.ts";

export function auditRoutes({ store, cursors }: ApiContext): Route[] {
  return [
    route({
      method: "GET",
      path: "/v1/audit",
      name: "listAudit",
      group: "Administration",
      summary: "See who changed what",
      description:
        "It covers the queues that the key manages. Only the admin sees the entries that are about no queue.",
      access: "manage",
      query: fields({
        queue: z.string().max(100).meta({ description: "Only those about this queue." }).optional(),
        key: z.string().max(200).meta({ description: "Only those of the key with this name, or `admin`." }).optional(),
        from: time("The earliest.").optional(),
        to: time("The latest.").optional(),
        timezone: timezone.optional(),
        ...pageFields,
      }),
      replies: { 200: ["A page, newest first.", replies.pageOf(replies.auditEntry)] },
      async handle({ query, caller }) {
        const refusal = query.queue && refuseCaller(caller, "manage", query.queue);
        if (refusal) throw refusal;
        const [fromMs, toMs] = readBounds(query, "from", "to", query.timezone);
        const { found, next } = await readAudit(store, {
          accepts: ({ queue, key }) =>
            (queue === null ? caller === "admin" : maySee(caller, queue)) &&
            (query.queue || queue) === queue &&
            (query.key || key) === key,
          fromMs,
          toMs,
          before: cursors.decode(query.cursor, z.int()),
          limit: query.limit ?? DEFAULT_PAGE_ITEMS,
        });
        const items = found.map(({ atMs, ...entry }) => ({ at: isoTime(atMs), ...entry }));
        return answer({ items, nextCursor: cursors.encode(next) });
      },
    }),
  ];
}
