import { badField, fields, Problem } from "@belfry/shared/input";
import { changedPaths, limits } from "@belfry/shared/model";
import { StoreUnavailable } from "@belfry/shared/platform";
import { type ApiKey, listApiKeys, readApiKey, readLastUses, removeApiKey, saveApiKey } from "@belfry/shared/store";
import { z } from "zod";
import { type Authenticator, newCredentials } from "../access/authenticator.ts";
import { limitsOf, timeOf } from "../access/caller.ts";
import { keyChange, newKey, withLimits } from "../access/key-input.ts";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { answer, audited, type Route, route } from "../http/route.ts";
import { DEFAULT_PAGE_ITEMS, pageFields } from "../tasks/filter.ts";

const MOST_TRIES = 10;
const NOT_CHECKED = "No key is checked until the api runs with BELFRY_ADMIN_KEY. This one will be valid then.";
const NOT_FOUND = new Problem("key_not_found", "There is no key with that id. GET /v1/keys lists them.");

function view(key: ApiKey, lastUsedAtMs?: number): z.input<typeof replies.apiKey> {
  const { id, name, queues, access, createdAtMs } = key;
  const times = { createdAt: timeOf(createdAtMs) as string, lastUsedAt: timeOf(lastUsedAtMs) ?? null };
  return { id, name, queues, access, ...limitsOf(key), ...times };
}

export function keyRoutes({ store, cursors }: ApiContext, authenticator: Authenticator): Route[] {
  async function views(keys: ApiKey[]): Promise<object[]> {
    const lastUses = await readLastUses(
      store,
      keys.map(({ id }) => id),
    );
    return keys.map((key, index) => view(key, lastUses[index]));
  }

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
      body: newKey,
      replies: { 201: ["The key, with its secret.", replies.newApiKey] },
      async handle({ body: { name, queues, access, ...given } }) {
        const [{ id, secret, secretHash }, nowMs] = [newCredentials(), Math.floor(store.clock.nowMs())];
        const key = withLimits({ name, queues, access, id, secretHash, createdAtMs: nowMs }, given, nowMs);
        if ((key.expiresAtMs ?? Number.POSITIVE_INFINITY) <= nowMs) throw badField("expiresAt", "has passed");
        if (!(await saveApiKey(store, key)))
          throw new Problem("invalid_request", `There are ${limits.apiKeys} keys, which is the limit. Revoke one.`);
        const reply = answer({ ...view(key), secret, warning: authenticator.isOn ? undefined : NOT_CHECKED }, 201);
        return audited(reply, "key.create", { id, name, queues, access, ...limitsOf(key) });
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
          items: await views(keys.slice(0, limit)),
          nextCursor: cursors.encode(keys.length > limit ? keys[limit - 1]?.id : undefined),
        });
      },
    }),
    route({
      method: "PATCH",
      path: "/v1/keys/{id}",
      name: "patchKey",
      group: "Administration",
      summary: "Change a key's expiry or quota",
      description: "`null` takes a limit away, and `quota` merges by field. Every api follows within seconds.",
      access: "admin",
      body: keyChange,
      replies: { 200: ["Changed.", replies.apiKey] },
      async handle({ id, body }) {
        for (let tries = 0; tries < MOST_TRIES; tries++) {
          const before = await readApiKey(store, id);
          if (!before) throw NOT_FOUND;
          const key = withLimits(before, body, store.clock.nowMs());
          if (!(await saveApiKey(store, key, before))) continue;
          authenticator.forget(id);
          const settings = limitsOf(key);
          const changed = changedPaths(limitsOf(before), settings);
          return audited(answer((await views([key]))[0]), "key.update", { id, name: key.name, changed, settings });
        }
        throw new StoreUnavailable("the key keeps changing");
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
        if (!(await removeApiKey(store, id))) throw NOT_FOUND;
        authenticator.forget(id);
        return audited(answer({ id, revoked: true }), "key.revoke", { id, name: key?.name });
      },
    }),
  ];
}
