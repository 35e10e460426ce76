import { badField, field, fields, milliseconds, Refusal } from "@belfry/shared/input";
import { currentSecrets, DAY_MS, limits, SECRET_PREFIX, type SigningSecret } from "@belfry/shared/model";
import { changeQueue, newSecret, readGroup } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import { editGroup } from "../groups/edit.ts";
import * as replies from "../http/replies.ts";
import { type Answer, answer, audited, GROUP_PATH, QUEUE_PATH, type Route, route } from "../http/route.ts";
import { existingQueue, queueNotFound } from "../tasks/problems.ts";

function readSecret(value: unknown): string | Refusal {
  const encoded =
    typeof value === "string" && value.startsWith(SECRET_PREFIX) ? value.slice(SECRET_PREFIX.length).trim() : "";
  const bytes = Buffer.from(encoded, "base64");
  const valid = /^[A-Za-z0-9+/]+={0,2}$/.test(encoded) && bytes.length >= 24 && bytes.length <= 64;
  return valid
    ? SECRET_PREFIX + bytes.toString("base64")
    : new Refusal(`must be "${SECRET_PREFIX}" and then 24 to 64 random bytes in base64`);
}

const rotation = fields({
  secret: field(readSecret, { type: "string", description: "Made up when absent." }).nullish(),
  overlap: milliseconds("How long older secrets go on signing beside it.", "24h").nullish(),
}).meta({ examples: [{ overlap: "24h" }] });

function rotated(secrets: SigningSecret[], secret: string, nowMs: number, overlapMs: number): SigningSecret[] {
  const untilMs = Math.floor(nowMs) + overlapMs;
  const older = (overlapMs === 0 ? [] : currentSecrets(secrets, nowMs))
    .filter((old) => old.secret !== secret)
    .map((old) => ({ secret: old.secret, expiresAtMs: Math.min(old.expiresAtMs ?? untilMs, untilMs) }));
  if (older.length >= limits.signingSecrets) {
    throw badField(
      "overlap",
      `would keep more than the limit of ${limits.signingSecrets} secrets in use; wait for one to end, or give "0s" to end them all`,
    );
  }
  return [{ secret }, ...older];
}

/** A queue or a group. */
interface Owner {
  path: string;
  kind: "" | "Group";
  read(queue: string, group: string): Promise<SigningSecret[]>;
  change(queue: string, group: string, edit: (secrets: SigningSecret[]) => SigningSecret[]): Promise<SigningSecret[]>;
}

export function secretRoutes({ store }: ApiContext): Route[] {
  const view = (secrets: SigningSecret[]): Answer =>
    answer({ secrets: currentSecrets(secrets, store.clock.nowMs()).map(({ secret }) => secret) });

  const routesOf = ({ path, kind, read, change }: Owner): Route[] => [
    route({
      method: "GET",
      path: `${path}/signing-secrets`,
      name: `get${kind}SigningSecrets`,
      group: kind ? "Groups" : "Queues",
      summary: `Read the secrets that sign a ${kind ? "group" : "queue"}'s deliveries`,
      description: kind ? "A group gets one with its target, and uses its own only while it has that." : undefined,
      access: "manage",
      replies: { 200: ["The secrets in use.", replies.signingSecrets] },
      handle: async ({ queue, group }) => view(await read(queue, group)),
    }),
    route({
      method: "POST",
      path: `${path}/signing-secrets/rotate`,
      name: `rotate${kind}SigningSecret`,
      group: kind ? "Groups" : "Queues",
      summary: "Begin to sign with a new secret",
      access: "manage",
      bodyIsOptional: true,
      body: rotation,
      replies: { 200: ["The secrets in use.", replies.signingSecrets] },
      async handle({ queue, group, body }) {
        const [secret, overlapMs] = [body.secret ?? newSecret(), body.overlap ?? DAY_MS];
        const secrets = await change(queue, group, (old) => rotated(old, secret, store.clock.nowMs(), overlapMs));
        return audited(view(secrets), "secret.rotate", { ...(kind && { group }), overlapMs });
      },
    }),
  ];

  const ofQueues: Owner = {
    path: QUEUE_PATH,
    kind: "",
    read: async (name) => (await existingQueue(store, name)).secrets,
    async change(name, _, edit) {
      const changed = await changeQueue(store, name, (queue) => ({ ...queue, secrets: edit(queue.secrets) }));
      if (typeof changed === "string") throw queueNotFound(name);
      return changed.queue.secrets;
    },
  };
  const ofGroups: Owner = {
    path: GROUP_PATH,
    kind: "Group",
    read: async (name, group) =>
      (await readGroup(store, await existingQueue(store, name), group)).endpoint?.secrets ?? [],
    async change(name, group, edit) {
      const { after } = await editGroup(store, name, group, ({ settings, endpoint }) => ({
        settings,
        endpoint: { ...endpoint, secrets: edit(endpoint?.secrets ?? []) },
      }));
      return after.endpoint?.secrets ?? [];
    },
  };
  return [ofQueues, ofGroups].flatMap(routesOf);
}
