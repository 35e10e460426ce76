import { field, fields, list, Problem, readName } from "@belfry/shared/input";
import { isoTime, limits } from "@belfry/shared/model";
import { ACCESS_LEVELS, type ApiKey, listApiKeys, readApiKey, removeApiKey, saveApiKey } from "@belfry/shared/store";
import { z } from "zod";
import { type Authenticator, newCredentials } from "../access/authenticator.ts";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { answer, audited, type Route, route } from "../http/route.ts";
import { DEFAULT_PAGE_ITEMS, pageFields } from "../tasks/filter.ts";

function view({ id, name, queues, access, createdAtMs }: ApiKey): z.input<typeof replies.apiKey> {
  return { id, name, queues, access, createdAt: isoTime(createdAtMs) };
}

const NOT_CHECKED = "No key is checked until the api runs with BELFRY_ADMIN_KEY. This one will be valid then.";

export function keyRoutes({ store, cursors }: ApiContext, authenticator: Authenticator): Route[] {
  return [
    route({
      method: "POST",
      path: "/v1/keys",
      name: "createKey",
      group: "Administration",
      summary: "Make a scoped key",
      description:
        "`read` looks, `write` also changes tasks and schedules, and `manage` also the queue and its secrets.",
      access: "admin",
      body: fields({
        name: field((value) => readName(value, 200), { type: "string" }),
        queues: list(
          z.string().regex(/^[\w.*-]{1,100}$/, 'must be a queue\'s name, or a pattern like "billing-*"'),
          1,
          100,
        ),
        access: z.enum(ACCESS_LEVELS),
      }).meta({ examples: [{ name: "billing service", queues: ["billing-*"], access: "write" }] }),
      replies: { 201: ["The key, with its secret.", replies.newApiKey] },
      async handle({ body }) {
        const { id, secret, secretHash } = newCredentials();
        const key = { ...body, id, secretHash, createdAtMs: Math.floor(store.clock.nowMs()) };
        if (!(await saveApiKey(store, key)))
          throw new Problem("invalid_request", `There are ${limits.apiKeys} keys, which is the limit. Revoke one.`);
        const reply = answer({ ...view(key), secret, warning: authenticator.isOn ? undefined : NOT_CHECKED }, 201);
        return audited(reply, "key.create", { id, ...body });
      },
    }),
    route({
      method: "GET",
      path: "/v1/keys",
      name: "listKeys",
      group: "Administration",
      summary: "List keys, without their secrets",
      access: "admin",
      query: fields(pageFields),
      replies: { 200: ["A page.", replies.pageOf(replies.apiKey)] },
      async handle({ query: { cursor, limit = DEFAULT_PAGE_ITEMS } }) {
        const after = cursors.decode(cursor, z.string()) ?? "";
        const keys = (await listApiKeys(store)).filter(({ id }) => id > after).sort((a, b) => (a.id < b.id ? -1 : 1));
        return answer({
          items: keys.slice(0, limit).map(view),
          nextCursor: cursors.encode(keys.length > limit ? keys[limit - 1]?.id : undefined),
        });
      },
    }),
    route({
      method: "DELETE",
      path: "/v1/keys/{id}",
      name: "revokeKey",
      group: "Administration",
      summary: "Revoke a key",
      description: "Every api refuses it within seconds.",
      access: "admin",
      replies: { 200: ["Revoked.", replies.revokedApiKey] },
      async handle({ id }) {
        const key = await readApiKey(store, id);
        if (!(await removeApiKey(store, id)))
          throw new Problem("key_not_found", "There is no key with that id. GET /v1/keys lists them.");
        authenticator.forget(id);
        return audited(answer({ id, revoked: true }), "key.revoke", { id, name: key?.name });
      },
    }),
  ];
}
