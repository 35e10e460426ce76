import { createHmac, randomBytes } from "node:crypto";
import { Pool } from "undici";

function poster(url: string) {
  const [pool, key] = [new Pool(new URL(url).origin, { connections: 256 }), randomBytes(32)];
  return (id: string, payload: unknown, headers: Record<string, string>) =>
    new Promise((resolve, reject) => {
      const [body, timestamp] = [JSON.stringify(payload), String(Math.floor(Date.now() / 1000))];
      headers["webhook-id"] = id;
      headers["webhook-timestamp"] = timestamp;
      headers["webhook-signature"] =
        `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
      headers["belfry-queue"] = "bench";
      headers["user-agent"] = "Belfry";
      headers["content-type"] = "application/json";
      pool.dispatch(
        { method: "POST", path: "/", headers, body },
        { onRequestStart() {}, onResponseEnd: () => resolve(undefined), onResponseError: (_, error) => reject(error) },
      );
    });
}

/** What every peer's handler does: one POST with Belfry's headers and signature, through undici's cheapest call. */
export function signedPoster(url: string) {
  const post = poster(url);
  return (id: string, payload: unknown) =>
    post(id, payload, { "belfry-task-id": id, "belfry-attempt": "1", "belfry-run-at": new Date().toISOString() });
}

/** The same for Belfry's bundles of 100. Answers each request. */
export function bundlePoster(url: string) {
  const post = poster(url);
  return (jobs: { id: string; payload: unknown }[]) =>
    Array.from({ length: Math.ceil(jobs.length / 100) }, (_, n) => {
      const runAt = new Date().toISOString();
      const items = jobs
        .slice(100 * n, 100 * n + 100)
        .map(({ id, payload }) => ({ id, attempt: 1, runAt, webhookId: `msg_${id}`, payload }));
      return post(`bundle_${randomBytes(10).toString("hex")}`, { items }, { "belfry-bundle": String(items.length) });
    });
}
