import { useBelfry } from "@belfry/tests/fixture";
import { Client } from "@upstash/qstash";
import { beforeAll, vi } from "vitest";

export const ADMIN = "k".repeat(32);

/** A Belfry, and QStash's own SDK for it. */
export function useQStash(mode = "standalone", settings = {}) {
  const belfry = useBelfry(mode, { BELFRY_ADMIN_KEY: ADMIN, ...settings });
  // The SDK prints every refusal.
  beforeAll(() => void vi.spyOn(console, "error").mockImplementation(() => undefined));
  const sdk = (token = ADMIN) =>
    new Client({ baseUrl: `${belfry.api.url}/qstash`, token, retry: false, devMode: false });
  const send = (method, path, body?, headers?) => belfry.admin.send(method, `/qstash${path}`, body, headers);
  const tasks = () => belfry.admin.queue("qstash");
  return { belfry, sdk, send, tasks, target: (answer?) => belfry.receiver.target(answer) };
}

/** For a target. */
export const answering =
  (status, headers = {}, body = "") =>
  ({ response }) =>
    void response.writeHead(status, headers).end(body);

export const statusOf = (promise) =>
  promise.then(
    () => 200,
    ({ status }) => status,
  );
