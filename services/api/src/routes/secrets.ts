import { badField, field, fields, milliseconds, Refusal } from "@belfry/shared/input";
import { currentSecrets, DAY_MS, limits, type QueueDocument, SECRET_PREFIX } from "@belfry/shared/model";
import { changeQueue, newSecret } from "@belfry/shared/store";
import type { ApiContext } from "../context.ts";
import * as replies from "../http/replies.ts";
import { type Answer, answer, audited, QUEUE_PATH, type Route, route } from "../http/route.ts";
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

function rotated(queue: QueueDocument, secret: string, nowMs: number, overlapMs: number): QueueDocument {
  const untilMs = Math.floor(nowMs) + overlapMs;
  const older = (overlapMs === 0 ? [] : currentSecrets(queue, nowMs))
    .filter((old) => old.secret !== secret)
    .map((old) => ({ secret: old.secret, expiresAtMs: Math.min(old.expiresAtMs ?? untilMs, untilMs) }));
  if (older.length >= limits.signingSecrets) {
    throw badField(
      "overlap",
      `would keep more than the limit of ${limits.signingSecrets} secrets in use; wait for one to end, or give "0s" to end them all`,
    );
  }
  return { ...queue, secrets: [{ secret }, ...older] };
}

export function secretRoutes({ store }: ApiContext): Route[] {
  const view = (queue: QueueDocument): Answer =>
    answer({ secrets: currentSecrets(queue, store.clock.nowMs()).map(({ secret }) => secret) });
  return [
    route({
      method: "GET",
      path: `${QUEUE_PATH}/signing-secrets`,
      name: "getSigningSecrets",
      group: "Queues",
      summary: "Read the secrets that sign a queue's deliveries",
      access: "manage",
      replies: { 200: ["The secrets in use.", replies.signingSecrets] },
      handle: async ({ queue }) => view(await existingQueue(store, queue)),
    }),
    route({
      method: "POST",
      path: `${QUEUE_PATH}/signing-secrets/rotate`,
      name: "rotateSigningSecret",
      group: "Queues",
      summary: "Begin to sign with a new secret",
      access: "manage",
      bodyIsOptional: true,
      body: fields({
        secret: field(readSecret, { type: "string", description: "Made up when absent." }).nullish(),
        overlap: milliseconds("How long older secrets go on signing beside it.", "24h").nullish(),
      }).meta({ examples: [{ overlap: "24h" }] }),
      replies: { 200: ["The secrets in use.", replies.signingSecrets] },
      async handle({ queue: name, body }) {
        const secret = body.secret ?? newSecret();
        const changed = await changeQueue(store, name, (queue) =>
          rotated(queue, secret, store.clock.nowMs(), body.overlap ?? DAY_MS),
        );
        if (typeof changed === "string") throw queueNotFound(name);
        return audited(view(changed.queue), "secret.rotate", { overlapMs: body.overlap ?? DAY_MS });
      },
    }),
  ];
}
